//! Programs that generate, transform or validate resources: KRM functions and legacy exec plugins.

mod container;
mod exchange;
mod function;
mod legacy;
mod resource_list;
pub(crate) mod words;

use std::path::{Path, PathBuf};

use function::Function;
use legacy::Legacy;
pub(crate) use legacy::plugin_home;

use crate::diagnostic::source::{SourceName, Sources, Span, decode};
use crate::diagnostic::{Diagnostic, Kind, Result, code};
use crate::kustomize::context::Context;
use crate::kustomize::resource::{Resource, read_resources};
use crate::kustomize::set::Set;
use crate::system::process::{self, Command, Semaphore, with_message};
use crate::system::temporary::Temporary;
use crate::yaml::typed::refused;
use crate::yaml::{Node, Stream, parse_stream};

/// A plugin that is allowed to run, but has not yet.
pub(crate) struct Plugin<'a> {
    processes: &'a Semaphore,
    program: PluginProgram,
    config: Node,
    /// The kustomization's directory.
    root: PathBuf,
    /// For messages.
    name: String,
    span: Span,
}

enum PluginProgram {
    Container(container::Container),
    Exec(function::Exec),
    Legacy(Legacy),
    /// kustomize passes the input of a function that it may not run straight through.
    Skipped,
}

impl<'a> Plugin<'a> {
    pub(crate) fn load(config: &Resource, processes: &'a Semaphore, cx: &mut Context) -> Result<Self> {
        let (name, span) = (format!("the plugin `{}`", config.id().kind), config.span());
        if !cx.options.plugins.enabled {
            let error = Diagnostic::error(format_args!("{name} is not built in, and plugins are not enabled"))
                .at(span)
                .of_kind(Kind::NotAllowed);
            return Err(error.hint("pass `--enable-alpha-plugins`, or write `apiVersion: builtin` for a built-in one"));
        }
        let program = PluginProgram::choose(&config.node, cx).map_err(|error| error.at(span))?;
        let root = cx.loader.view_of(cx.folder).for_programs(&cx.folder.path);
        Ok(Self { processes, program, config: config.exposed(), root, name, span })
    }

    pub(crate) fn generate(&self, cx: &mut Context) -> Result<Vec<Resource>> {
        let mut resources = self.run(String::new(), cx)?;
        resources.iter_mut().try_for_each(exchange::take_options).map_err(|error| self.bad_output(error, cx))?;
        Ok(resources)
    }

    pub(crate) fn transform(&self, set: &mut Set, cx: &mut Context) -> Result<()> {
        let mut printed = self.run(exchange::print_all(set)?, cx)?;
        printed.iter_mut().for_each(|resource| resource.rescope(set.schema()));
        exchange::take_back(set, printed).map_err(|error| self.bad_output(error, cx))
    }

    pub(crate) fn validate(&self, set: &mut Set, cx: &mut Context) -> Result<()> {
        if matches!(self.program, PluginProgram::Skipped) && set.iter().next().is_some() {
            let error = Diagnostic::error(format_args!("{} cannot validate, since it may not run", self.name));
            return Err(error.at(self.span).hint("give it an `exec.path` and pass `--enable-exec`"));
        }
        let mut printed = set.clone();
        self.transform(&mut printed, cx)?;
        if exchange::take_labels(set, &printed).map_err(|error| error.at(self.span))? {
            let finding = refused("a validator that prints its input back").at(self.span);
            cx.findings.push(finding.hint("make it print nothing, or list it under `transformers`"));
        }
        Ok(())
    }

    /// The resources that the program prints for `resources`.
    fn run(&self, resources: String, cx: &mut Context) -> Result<Vec<Resource>> {
        let config = exchange::print(&self.config)?;
        let scratch;
        let (command, input) = match &self.program {
            PluginProgram::Legacy(legacy) => {
                scratch = Temporary::folder()?;
                (Some(legacy.command(&config, &self.root, &scratch)?), resources)
            }
            program => (program.function_command(self, cx)?, resource_list::write(&config, &resources)?),
        };
        let output = match command {
            Some(command) => self.execute(command, input)?,
            None => process::Output { status: Default::default(), stdout: input.into(), stderr: String::new() },
        };
        let failure = (!output.status.success()).then(|| output.failure(&self.name).at(self.span));
        let parsed = self.parse(output.stdout, cx);
        let results = parsed.as_ref().map(|(_, results)| results.join("\n")).unwrap_or_default();
        if let Some(failure) = failure {
            return Err(with_message(failure, &results));
        }
        // Like kustomize, show only a function's message.
        if !matches!(self.program, PluginProgram::Legacy(_)) && !output.stderr.trim().is_empty() {
            let finding = Diagnostic::finding(code::PLUGIN_MESSAGE, format_args!("{} printed a message", self.name));
            cx.findings.push(with_message(finding.at(self.span), &output.stderr));
        }
        let resources = parsed.and_then(|(stream, _)| unique_resources(stream, cx.findings));
        resources.map_err(|error| self.bad_output(error, cx))
    }

    fn execute(&self, mut command: Command, input: String) -> Result<process::Output> {
        command.current_dir(&self.root).env("PWD", &self.root);
        self.processes.with_permit(|| process::run(&mut command, input.into(), None)).map_err(|error| {
            Diagnostic::error(format_args!("cannot run `{}`: {error}", command.program().display())).at(self.span)
        })
    }

    fn parse(&self, stdout: Vec<u8>, cx: &Context) -> Result<(Stream, Vec<String>)> {
        let (text, _, is_malformed) = decode(stdout);
        if is_malformed {
            return Err(Diagnostic::error("it is not UTF-8 text"));
        }
        let source = cx.sources().add(SourceName::Label(format!("output of {}", self.name.replace('`', ""))), text)?;
        let mut stream = parse_stream(&source)?;
        let is_function = !matches!(self.program, PluginProgram::Legacy(_));
        let results = if is_function { resource_list::unwrap(&mut stream) } else { Vec::new() };
        Ok((stream, results))
    }

    /// Blames the plugin, without quoting its output: that may be a decrypted secret in any shape.
    fn bad_output(&self, cause: Diagnostic, cx: &Context) -> Diagnostic {
        let line = cx.sources().locate(cause.span).map(|place| format!("line {}: ", place.line)).unwrap_or_default();
        let error = Diagnostic::error(format_args!("{} printed something other than valid resources", self.name));
        error.at(self.span).note(format_args!("{line}{cause}"))
    }
}

/// The paths that a configuration names for its program, and the folder of a program in the plugin home.
pub(crate) fn files(config: &Node, root: &Path, sources: &Sources) -> (Vec<PathBuf>, Option<PathBuf>) {
    if let Ok(Some((function, _))) = Function::of(config, sources) {
        return (function.exec.files(root).chain(function.container.files(root)).collect(), None);
    }
    let program = legacy::place(config.text_at(&["apiVersion"]), config.text_at(&["kind"])).ok();
    let arguments = words::split(config.text_at(&["argsOneLiner"])).unwrap_or_default();
    let names = arguments.iter().map(String::as_str).chain([config.text_at(&["argsFromFile"])]);
    let named = names.filter(|name| !name.is_empty()).map(|name| root.join(name));
    (named.chain(program.clone()).collect(), program.and_then(|program| program.parent().map(Path::to_owned)))
}

impl PluginProgram {
    fn choose(config: &Node, cx: &mut Context) -> Result<Self> {
        let Some((Function { container, exec, .. }, span)) = Function::of(config, cx.sources())? else {
            let mut legacy = Legacy::find(config, |file| Ok(decode(cx.loader.bytes(cx.folder, file)?.1).0))?;
            legacy.program = cx.loader.view.for_programs(&legacy.program);
            return Ok(Self::Legacy(legacy));
        };
        let ignored = |message: &str| Diagnostic::finding(code::IGNORED_SETTING, message).at(span);
        let (options, folder) = (&cx.options.plugins, cx.folder);
        container.check(&folder.path, cx.loader.view_of(folder), options).map_err(|error| error.at(span))?;
        if !container.image.is_empty() {
            if container.network && options.network_name.is_some() {
                cx.findings.push(ignored(
                    "`--network-name` is ignored, as in kustomize: this function gets the host's network",
                ));
            }
            return Ok(Self::Container(container));
        }
        if exec.path.is_empty() {
            cx.findings
                .push(ignored("this function is skipped, since it has neither `exec.path` nor `container.image`"));
            return Ok(Self::Skipped);
        }
        if !options.exec {
            cx.findings
                .push(ignored("this function is skipped, as in kustomize").hint("pass `--enable-exec` to run it"));
            return Ok(Self::Skipped);
        }
        for name in exec.dropped_envs(&options.env) {
            cx.findings
                .push(ignored(&format!("`{name}` is not passed on, as in kustomize, since its value holds `=`")));
        }
        Ok(Self::Exec(exec))
    }

    fn function_command(&self, plugin: &Plugin, cx: &Context) -> Result<Option<Command>> {
        Ok(match self {
            Self::Container(container) => Some(container.command(&plugin.root, &cx.options.plugins)?),
            Self::Exec(exec) => Some(exec.command(&plugin.root, &cx.options.plugins.env)),
            Self::Legacy(_) | Self::Skipped => None,
        })
    }
}

/// Fails if two have the same id.
fn unique_resources(stream: Stream, findings: &mut Vec<Diagnostic>) -> Result<Vec<Resource>> {
    let mut unique = Set::default();
    for resource in read_resources(stream, findings)? {
        unique.push(resource)?;
    }
    Ok(unique.into_resources())
}
