//! What Judge0 says of itself. Clients insist on the version, and on every key of the configuration.

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get};
use serde_json::{Value, json};

use super::reply::STATUSES;
use super::request::{LARGEST_EXTRACT_KB, NUMBERS, SWITCHES};
use super::submissions::LARGEST_BATCH;
use super::{Reply, callback, languages, not_found};
use crate::net::Path;
use crate::{App, timestamp};

const VERSION: &str = "1.13.1";

pub(super) fn routes() -> [(&'static str, MethodRouter<App>); 12] {
    let statuses = STATUSES
        .iter()
        .zip(1..)
        .map(|(description, id)| json!({ "id": id, "description": description }))
        .collect::<Value>();
    let about = json!({ "version": VERSION, "homepage": "", "source_code": "", "maintainer": concat!("Assize ", env!("CARGO_PKG_VERSION")) });
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let system = json!({ "Architecture": std::env::consts::ARCH, "CPU(s)": cores.to_string() });
    [
        ("/languages", get(async |app| list_languages(app, false).await)),
        ("/languages/all", get(async |app| list_languages(app, true).await)),
        ("/languages/{id}", get(get_language)),
        ("/statuses", get(Json(statuses))),
        ("/config_info", get(configuration)),
        ("/about", get(Json(about))),
        ("/version", get(VERSION)),
        ("/license", get(env!("CARGO_PKG_LICENSE"))),
        ("/isolate", get("Assize has a sandbox of its own.")),
        ("/system_info", get(Json(system))),
        ("/workers", get(workers)),
        ("/statistics", get(statistics)),
    ]
}

async fn list_languages(State(app): State<App>, with_archived: bool) -> Reply {
    let shown = |entry: languages::Entry| match with_archived {
        true => json!({ "id": entry.id, "name": entry.name, "is_archived": false }),
        false => json!({ "id": entry.id, "name": entry.name }),
    };
    Ok(Json(
        languages::all(&app.offered_languages().await?).into_iter().map(shown).collect::<Value>(),
    )
    .into_response())
}

/// The commands only say whether there is a build: the real ones are the workers'.
async fn get_language(State(app): State<App>, Path(id): Path<String>) -> Reply {
    let entry = languages::all(&app.offered_languages().await?)
        .into_iter()
        .find(|entry| id.parse() == Ok(entry.id))
        .ok_or_else(not_found)?;
    let (ours, file) = entry.ours.unzip();
    let build = ours
        .and_then(|id| app.languages.get(id))
        .filter(|language| language.is_compiled())
        .zip(file)
        .map(|(language, file)| format!("{} %s {file}", language.id));
    Ok(Json(json!({ "id": entry.id, "name": entry.name, "is_archived": false, "source_file": file, "compile_cmd": build, "run_cmd": ours })).into_response())
}

async fn configuration(State(app): State<App>) -> Json<Value> {
    let mut all = json!({
        "maintenance_mode": false,
        "enable_wait_result": true,
        "enable_compiler_options": true,
        "allowed_languages_for_compile_options": ["C", "C++"],
        "enable_command_line_arguments": true,
        "enable_submission_delete": true,
        "enable_callbacks": !app.settings.callbacks.is_empty(),
        "callbacks_max_tries": callback::TRIES,
        "callbacks_timeout": callback::PATIENCE.as_secs_f64(),
        "enable_additional_files": true,
        "max_extract_size": LARGEST_EXTRACT_KB,
        "enable_batched_submissions": true,
        "max_submission_batch_size": LARGEST_BATCH,
        "max_queue_size": app.settings.queue,
        "submission_cache_duration": 0.0,
        "use_docs_as_homepage": false,
    });
    for &(name, usual, _, most) in NUMBERS {
        let number =
            |number: f64| if name.contains("_time") { json!(number) } else { json!(number as i64) };
        (all[name], all[format!("max_{name}")]) = (number(usual), number(most));
    }
    for &name in SWITCHES {
        all[name] = false.into();
        if name.starts_with("enable_") {
            all[format!("allow_{name}")] = (name != "enable_network").into();
        }
    }
    Json(all)
}

async fn workers(State(app): State<App>) -> Reply {
    let (backlog, slots) = (app.store.backlog().await?, app.slots().await?);
    let (size, working) = (backlog.live + backlog.background, backlog.running);
    Ok(Json(json!([{ "queue": VERSION, "size": size, "available": slots, "idle": (slots - working).max(0), "working": working, "paused": 0, "failed": 0 }])).into_response())
}

/// Runs are not kept for long, so only their number is given.
async fn statistics(State(app): State<App>) -> Reply {
    let (now, (_, total)) = (timestamp(assize_store::now()), app.store.judge0_runs(0, 0).await?);
    Ok(Json(json!({ "created_at": now, "cached_until": now, "submissions": { "total": total }, "languages": [], "statuses": [] })).into_response())
}
