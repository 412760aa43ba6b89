//! The policy YAML of Ares 2, in its first version.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use assize_model::{Endpoint, Permissions};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Reader;
use crate::{Result, yaml};

const VERSION_KEY: &str = "thisPolicyFileCompliesToThePolicyVersion";

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Document {
    this_policy_file_complies_to_the_policy_version: u64,
    regarding_the_supervised_code: Code,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "what only Ares needs is named so that a misspelt key is noticed")]
struct Code {
    the_following_programming_language_configuration_is_used: String,
    the_supervised_code_uses_the_following_package: Option<String>,
    the_main_class_inside_this_package_is: Option<String>,
    #[serde(default)]
    the_following_classes_are_test_classes: Vec<String>,
    the_following_resource_accesses_are_permitted: Accesses,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "Ares enforces three of these inside the JVM")]
struct Accesses {
    regarding_file_system_interactions: Vec<Files>,
    regarding_network_connections: Vec<Connection>,
    regarding_command_executions: Vec<IgnoredAny>,
    regarding_thread_creations: Vec<IgnoredAny>,
    regarding_package_imports: Vec<IgnoredAny>,
    regarding_timeouts: Vec<Timeout>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Files {
    on_this_path_and_all_paths_below: String,
    read_all_files: bool,
    overwrite_all_files: bool,
    create_all_files: bool,
    execute_all_files: bool,
    delete_all_files: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Connection {
    on_the_host: String,
    on_the_port: u16,
    open_connections: bool,
    send_data: bool,
    receive_data: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Timeout {
    /// In milliseconds.
    timeout: NonZeroU32,
}

impl Reader<'_> {
    pub(super) fn ares(&mut self) -> Result<()> {
        if !yaml::read::<BTreeMap<String, IgnoredAny>>(self.file)?.contains_key(VERSION_KEY) {
            let message = format!("this is no Ares 2 policy: it lacks {VERSION_KEY}");
            return Err(self.file.fault(message, "Assize's own policies are TOML"));
        }
        let document: Document = yaml::read(self.file)?;
        let version = document.this_policy_file_complies_to_the_policy_version;
        if version != 1 {
            return Err(self.file.fault(
                format!("version {version} of Ares policies is not known"),
                "use version 1",
            ));
        }
        let code = document.regarding_the_supervised_code;
        let accesses = code.the_following_resource_accesses_are_permitted;
        accesses
            .regarding_file_system_interactions
            .iter()
            .try_for_each(|files| self.files(files))?;
        accesses.regarding_network_connections.iter().try_for_each(|to| self.network(to))?;
        // Rules only add rights, so one for reading takes nothing from a folder that may be written.
        let Permissions { read, write, .. } = &mut self.policy.permissions;
        read.retain(|path| !write.iter().any(|folder| path.starts_with(folder)));
        let shortest = accesses.regarding_timeouts.iter().map(|one| one.timeout.get()).min();
        self.policy.permissions.wall = shortest.map(|limit| Duration::from_millis(limit.into()));

        let in_the_jvm = "regardingCommandExecutions, regardingThreadCreations and regardingPackageImports \
                          are not enforced: Ares does that inside the JVM";
        self.warn(None, in_the_jvm, "Assize limits processes and threads by their number");
        if !code.the_following_classes_are_test_classes.is_empty() {
            let message = "test classes are not exempt: the policy holds for the whole run";
            self.warn(None, message, "grant what the tests need too");
        }
        Ok(())
    }

    fn files(&mut self, files: &Files) -> Result<()> {
        let name = &files.on_this_path_and_all_paths_below;
        let reading =
            [("readAllFiles", files.read_all_files), ("executeAllFiles", files.execute_all_files)];
        let writing = [
            ("overwriteAllFiles", files.overwrite_all_files),
            ("createAllFiles", files.create_all_files),
            ("deleteAllFiles", files.delete_all_files),
        ];
        let any = |rights: &[(&str, bool)]| rights.iter().any(|&(_, given)| given);
        let granted =
            if any(&writing) { [&reading[..], &writing].concat() } else { reading.to_vec() };
        if name == "*" && any(&writing) {
            let remedy = "name the folders, or pass --unrestricted files to `assize run`";
            return Err(self.file.fault("a policy cannot let every file be changed", remedy));
        }
        let Some(path) = self.expand(name)?.filter(|_| any(&granted)) else { return Ok(()) };
        let Some(path) = self.foreign_path(&path, None) else { return Ok(()) };
        if !self.may_exist(&path) {
            self.warn(
                None,
                format!("{name} is not granted: it does not exist"),
                "make it before the run",
            );
            return Ok(());
        }

        let permissions = &mut self.policy.permissions;
        if any(&writing) { &mut permissions.write } else { &mut permissions.read }.push(path);
        let extra: Vec<_> =
            granted.iter().filter(|&&(_, given)| !given).map(|&(key, _)| key).collect();
        if !extra.is_empty() {
            let message = format!("for {name}, \"false\" is not enforced for {}", extra.join(", "));
            self.warn(None, message, "a grant is for reading and executing, or for everything");
        }
        Ok(())
    }

    /// `None` for the JDK and the scratch folder, which a Java run has already.
    fn expand(&self, name: &str) -> Result<Option<PathBuf>> {
        if name == "*" {
            return Ok(Some("/".into()));
        } else if name.starts_with("${java.home}") || name.starts_with("${java.io.tmpdir}") {
            return Ok(None);
        }
        let mut path = name.replace("${PROJECT_ROOT}", ".");
        if let Some(home) = std::env::home_dir() {
            path = path.replace("${user.home}", &home.to_string_lossy());
        }
        let climbs = Path::new(&path).components().any(|step| step == Component::ParentDir);
        if climbs || path.trim().is_empty() || path.contains('*') || path.contains("${") {
            let remedy = "Ares allows no *, no .., and only its four placeholders";
            return Err(self.file.fault(format!("{name:?} is not a path"), remedy));
        }
        Ok(Some(path.into()))
    }

    fn network(&mut self, to: &Connection) -> Result<()> {
        let hosts =
            to.on_the_host.parse().map_err(|fault| self.file.fault(fault, "correct onTheHost"))?;
        let ports =
            if to.on_the_port == 0 { 1..=u16::MAX } else { to.on_the_port..=to.on_the_port };
        let endpoint = Endpoint { hosts, ports };
        match [to.open_connections, to.send_data, to.receive_data] {
            [true, true, true] => self.policy.permissions.connect.push(endpoint),
            [false, false, false] => {}
            _ => self.warn(
                None,
                format!("{endpoint} is not allowed: opening, sending and receiving cannot be enforced apart"),
                "set all three to true",
            ),
        }
        Ok(())
    }
}
