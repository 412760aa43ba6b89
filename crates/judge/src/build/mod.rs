//! From source files to an [`Executable`]. The compiler runs in the sandbox, where it can read the
//! sources and the toolchain and write only to its scratch folder.

mod cache;
mod entry;
mod harness;
mod main_class;
mod names;
mod read;
mod shelf;
mod sources;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_model::{Bytes, Limits, Resources};
use assize_sandbox::{Finished, Output, Policy, Scratch, Status};

pub(crate) use self::cache::Caches;
pub(crate) use self::read::{check_file_count, contents};
pub use self::sources::Sources;
use crate::error::{Doing, Result};
use crate::executable::{Executable, STREAMS_ONLY};
use crate::failure::{captured_text, describe_ending};
use crate::language::{Argument, Entry, Parsed, Variables};
use crate::libraries::joined;
use crate::run::{self, Run};
use crate::workspace::place;
use crate::{Cancel, Engine, Language};

const SOURCE_FOLDER: &str = "src";
const OUTPUT_FOLDER: &str = "out";
const SUPPORT_FOLDER: &str = "support";

/// How much of each end of the compiler's output is kept.
const MESSAGES_KEPT: usize = 16 << 10;
/// For one file, and for all that is kept of a build.
const LARGEST_OUTPUT: Bytes = Bytes::mib(256);
const SCRATCH: Bytes = Bytes::mib(1024);
const LONGEST_NAME: usize = 1024;
const TASKS: u32 = 256;

/// Compilers start tools of their own, so a limit that one of those meets shows only in its words.
const SIGNS_OF_LARGE_FILES: &[&str] =
    &["File size limit exceeded", "File too large", "No space left on device", "SIGXFSZ"];
const SIGNS_OF_NO_MEMORY: &[&str] =
    &["out of memory", "memory exhausted", "OutOfMemoryError", "memory allocation of"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Submission,
    /// One of a problem's own programs.
    Tool,
}

pub(crate) struct Build {
    /// None if the build failed.
    pub executable: Option<Executable>,
    /// What the compiler said, and then what we have to add.
    pub output: String,
}

pub(crate) fn without_source_folder(text: &str, folder: &Path) -> String {
    let without = |text: &str, folder: &Path| {
        let folder = format!("{}/", folder.display());
        text.replace(&format!("{folder}{SOURCE_FOLDER}/"), "").replace(&folder, "")
    };
    let text = without(text, folder);
    // Some compilers give paths from their current folder, which under namespaces is /tmp.
    folder.strip_prefix("/tmp").map(|relative| without(&text, relative)).unwrap_or(text)
}

impl Engine {
    pub(crate) fn build(
        &self,
        sources: &Sources,
        role: Role,
        limits: &Limits,
        cancel: &Cancel,
    ) -> Result<Build> {
        let mut sources = sources.clone();
        sources.give_plain_names();
        // Each round can only put one more file's name right.
        let mut rounds_left = sources.compiled.len().min(8);
        loop {
            let build = self.build_once(&sources, role, limits.build, cancel)?;
            if build.executable.is_some()
                || rounds_left == 0
                || !sources.rename_as_told(&build.output)
            {
                return Ok(build);
            }
            rounds_left -= 1;
        }
    }

    fn build_once(
        &self,
        sources: &Sources,
        role: Role,
        limits: Resources,
        cancel: &Cancel,
    ) -> Result<Build> {
        let (language, toolchain) = (&sources.language, sources.toolchain()?);
        let folder = self.workspace.folder("program").doing("make a folder for a program")?;
        let mut variables = stage(sources, folder.path(), toolchain.variables.clone())?;
        if role == Role::Submission
            && sources.companions().all(|name| sources.compiled.contains(name))
        {
            variables.set(STREAMS_ONLY, "");
        }
        let grant = |policy| sources.libraries.grant(toolchain.grant(policy));
        let widest = grant(Policy::system());
        self.check_keeps_secrets(&widest)?;

        let (mut output, mut built) = (String::new(), Ok(Vec::new()));
        if let Some(step) = language
            .build
            .as_ref()
            .filter(|_| !sources.compiled.is_empty() && !sources.harness.defers_build)
        {
            let mut policy = widest.clone().read(folder.path());
            let cache = self.cache_for(sources, cancel)?;
            if let Some(cache) = &cache {
                variables.set("cache_folder", cache.path().display());
                policy = policy.read(cache.path());
            }
            let compiler =
                self.compile(language, &step.command, &variables, policy, limits, cancel)?;
            output = without_source_folder(&captured_text(&compiler.stdout), folder.path());
            output = cache.iter().fold(output, |text, it| without_source_folder(&text, it.path()));
            built = match &compiler.scratch {
                Some(scratch) if compiler.report.success() => {
                    collect(scratch, &step.outputs, folder.path())?
                }
                _ => Err(explain(&compiler, &output, limits)),
            };
        }
        let complete = built.and_then(|files| {
            if language.entry == Some(Entry::MainClass) {
                variables.set("entry", main_class::find(&files, sources)?);
            }
            Ok(files)
        });
        let own_files = match complete {
            Ok(built) if Arc::ptr_eq(language, &self.languages.scripts) => {
                (folder.path().join(OUTPUT_FOLDER), built)
            }
            Ok(_) => {
                let root = folder.path().join(SOURCE_FOLDER);
                (root.clone(), sources.companions().map(|name| root.join(name)).collect())
            }
            Err(reason) => return Ok(Build { executable: None, output: output + &reason }),
        };

        let grants = match (role, language.run.processes) {
            (Role::Tool, _) => widest.child_programs(true),
            (Role::Submission, Some(tasks)) => {
                widest.child_programs(true).tasks(tasks.saturating_add(language.run.threads))
            }
            (Role::Submission, None) if language.run.standalone => Policy::libraries(),
            (Role::Submission, None) => grant(Policy::libraries()),
        };
        let (language, grants) = (Arc::clone(language), grants.read(folder.path()));
        if let Some(start) = &sources.harness.start {
            variables.set("entry", folder.path().join(SOURCE_FOLDER).join(start).display());
        }
        let (libraries, args) = (sources.libraries.clone(), sources.harness.args.clone());
        let env = libraries.env();
        let executable =
            Executable { language, variables, grants, libraries, env, args, own_files, folder };
        Ok(Build { executable: Some(executable), output })
    }

    fn compile(
        &self,
        language: &Language,
        command: &[Argument],
        variables: &Variables,
        grants: Policy,
        limits: Resources,
        cancel: &Cancel,
    ) -> Result<Finished> {
        let policy = run::with_time(grants, limits.time)
            .memory_bytes(limits.memory.0)
            // Threads take their stacks' size from this, and compilers start many.
            .stack_bytes(Bytes::mib(64).0)
            .output_bytes(limits.output.0)
            .scratch_bytes(SCRATCH.0)
            .file_size_bytes(LARGEST_OUTPUT.0)
            .child_programs(true)
            .tasks(TASKS);
        let mut env = BTreeMap::from([
            ("PATH".to_owned(), "{prefix}/bin:/usr/local/bin:/usr/bin:/bin".to_owned()),
            ("LC_ALL".to_owned(), "C.UTF-8".to_owned()),
        ]);
        env.extend(language.build.iter().flat_map(|step| step.env.clone()));
        let command = language
            .command(command, &env, &variables.clone().with_memory(limits.memory))?
            .stdout(Output::capture(MESSAGES_KEPT))
            .stderr_to_stdout()
            .keep_scratch();
        Run::start(&self.sandbox, &policy, command, cancel)?.wait()
    }
}

/// Writes the sources and their language's support files into `folder`, and adds the placeholders that name them.
fn stage(sources: &Sources, folder: &Path, mut variables: Variables) -> Result<Variables> {
    for (name, contents) in sources.files.iter().chain(&sources.harness.files) {
        place(folder, &Path::new(SOURCE_FOLDER).join(name), &contents[..])
            .doing("copy a source file")?;
    }
    stage_support(&sources.language, folder, &mut variables)?;
    variables.set_list("flags", sources.flags.clone());
    if sources.unbuffered {
        variables.set("unbuffered", "");
    }
    let source_folder = folder.join(SOURCE_FOLDER);
    let path = |name: &String| source_folder.join(name).display().to_string();
    variables.set("source_folder", source_folder.display());
    let built = if sources.compiled.is_empty() { SOURCE_FOLDER } else { OUTPUT_FOLDER };
    variables.set("output_folder", folder.join(built).display());
    let own_jars = sources.harness.files.keys().filter(|name| name.ends_with(".jar"));
    let jars: Vec<_> = own_jars
        .map(|name| source_folder.join(name))
        .chain(sources.libraries.jars.clone())
        .collect();
    if !jars.is_empty() {
        variables.set("jars", joined(&jars));
    }
    variables.set_list("sources", sources.compiled.iter().map(path).collect());
    if let (Some(Entry::File), Some(entry)) = (sources.language.entry, &sources.entry) {
        variables.set("entry", path(entry));
    }
    Ok(variables)
}

fn stage_support(language: &Language, folder: &Path, variables: &mut Variables) -> Result<()> {
    for (name, text) in &language.support {
        place(folder, &Path::new(SUPPORT_FOLDER).join(name), text.as_bytes())
            .doing("write a language's support file")?;
    }
    variables.set("support_folder", folder.join(SUPPORT_FOLDER).display());
    Ok(())
}

/// Copies what was built into `folder`, and returns the copies' paths or what is wrong with them.
fn collect(
    scratch: &Scratch,
    outputs: &[Parsed<glob::Pattern>],
    folder: &Path,
) -> Result<Result<Vec<PathBuf>, String>> {
    let refused = |error| Ok(Err(format!("The build left files that cannot be used: {error}.\n")));
    let names = match scratch.files() {
        Ok(names) => names,
        Err(error) => return refused(error),
    };
    let (mut copies, mut size) = (Vec::new(), 0);
    for name in names.iter().filter(|name| outputs.iter().any(|glob| glob.0.matches_path(name))) {
        let (length, file) =
            match scratch.open(name).and_then(|file| Ok((file.metadata()?.len(), file))) {
                Ok(opened) => opened,
                Err(error) => return refused(error),
            };
        if name.as_os_str().len() > LONGEST_NAME {
            return refused(io::ErrorKind::InvalidFilename.into());
        }
        size += length;
        if size > LARGEST_OUTPUT.0 {
            return Ok(Err(passed_file_size_limit()));
        }
        let copy = place(folder, &Path::new(OUTPUT_FOLDER).join(name), file.take(length));
        copies.push(copy.doing("keep a built program")?);
    }
    if copies.is_empty() && !outputs.is_empty() {
        return Ok(Err("The build made no program.\n".to_owned()));
    }
    Ok(Ok(copies))
}

fn passed_file_size_limit() -> String {
    format!("The build passed the file size limit of {LARGEST_OUTPUT}.\n")
}

/// What to add to the words of a compiler that failed.
fn explain(compiler: &Finished, said: &str, limits: Resources) -> String {
    let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
    let reason = match compiler.report.status {
        Status::Exited | Status::Signaled if says(SIGNS_OF_LARGE_FILES) => passed_file_size_limit(),
        Status::Exited | Status::Signaled if says(SIGNS_OF_NO_MEMORY) => {
            format!("The compiler passed the memory limit of {}.\n", limits.memory)
        }
        Status::Exited if !said.trim().is_empty() => return String::new(),
        _ => format!("The compiler {}.\n", describe_ending(&compiler.report, limits)),
    };
    if said.is_empty() || said.ends_with('\n') { reason } else { format!("\n{reason}") }
}
