//! Plans an agent from a request and its template, and checks all that can be checked before anything is made.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::backends::{self, Setup};
use super::blueprint::{self, Blueprint, Ground, Step};
use super::library::{Library, Shelf};
use super::{trust, workspace};
use crate::agents::Kind;
use crate::config::rules::Rule;
use crate::control::launch::{plan, start};
use crate::model::refusal::declined;
use crate::model::{names, text};
use crate::observe::Look;
use crate::store::records::Record;
use crate::store::setup::{Archetype, Manifest, Workspace};
use crate::system::paths;

/// Each of these goes before the template's.
#[derive(Clone, Default, PartialEq)]
pub struct Request {
    pub template: Option<String>,
    pub kind: Option<String>,
    pub archetype: Option<Archetype>,
    pub folder: Option<PathBuf>,
    pub branch: Option<String>,
    pub model: Option<String>,
    pub permission_mode: Option<String>,
}

pub struct Design<'a> {
    pub kind: &'a Kind,
    pub record: Record,
    pub warning: Option<String>,
    pub(super) setup: Setup,
    pub(super) steps: Vec<Step>,
}

pub fn design<'a>(name: &str, request: &Request, look: &'a Look) -> Result<Design<'a>> {
    names::check(name)?;
    let mut blueprint = request.template.as_deref().map(trusted_blueprint).transpose()?.unwrap_or_default();
    blueprint.model = request.model.clone().or(blueprint.model);
    let (kind, warning) =
        match (request.kind.as_ref().or(blueprint.kind.as_ref()), look.catalogue.require(&look.config.default_kind)) {
            (Some(kind), _) => (look.catalogue.require(kind)?, None),
            (None, Ok(kind)) => (kind, None),
            (None, Err(error)) => {
                (look.catalogue.require("claude")?, Some(format!("default_kind: {error}; using claude")))
            }
        };
    plan::program(kind, &kind.manifest.launch)?;
    let archetype = request.archetype.or(blueprint.archetype).unwrap_or_default();
    ensure_may_have_schedules(&blueprint, archetype)?;

    let folder =
        start::existing_folder(request.folder.as_deref().or(blueprint.folder.as_deref()).unwrap_or(Path::new(".")))?;
    let workspace = place(name, request, &blueprint, &folder)?;
    let settings = paths::data()?.join("agents").join(name);
    let mut setup = backends::render(kind, &blueprint, &settings, plan::home_variables(kind))?;
    let settings = (!setup.files.is_empty()).then_some(settings);
    let made = settings.iter().chain(workspace.iter().map(|workspace| &workspace.path));
    if let Some(taken) = made.into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(declined(format!(
            "{} exists already, and is left as it is; remove it, or choose another name",
            taken.display()
        )));
    }
    let mode = request.permission_mode.as_deref().or(blueprint.permissions.mode.as_deref());
    setup.arguments.extend(plan::settings(kind, blueprint.model.as_deref(), mode)?);
    let own = |rule: Rule| Rule { owner: Some(name.to_owned()), ..rule };
    let record = Record {
        name: name.to_owned(),
        kind: kind.name.clone(),
        folder: workspace.as_ref().map_or(folder, |workspace| workspace.path.clone()),
        arguments: std::mem::take(&mut setup.arguments),
        variables: std::mem::take(&mut setup.variables),
        borrowed: std::mem::take(&mut setup.borrowed),
        template: request.template.clone(),
        archetype,
        schedules: blueprint.schedules,
        rules: blueprint.rules.into_iter().map(own).collect(),
        metadata: blueprint.metadata,
        manifest: Manifest { settings, workspace, ..Manifest::default() },
        ..Record::default()
    };
    if record.manifest.workspace.is_none() {
        blueprint.steps.iter().try_for_each(|step| workspace::ensure_room(step, &record.folder))?;
    }
    Ok(Design { kind, record, warning, setup, steps: blueprint.steps })
}

fn trusted_blueprint(template: &str) -> Result<Blueprint> {
    let library = Library::load()?;
    let blueprint = blueprint::read(&library, library.find(Shelf::Template, template)?).whole()?;
    trust::ensure_trusted(&blueprint.items).with_context(|| format!("the template {template}"))?;
    Ok(blueprint)
}

fn ensure_may_have_schedules(blueprint: &Blueprint, archetype: Archetype) -> Result<()> {
    ensure!(
        !blueprint.needs_employee || archetype.defaults().has_schedules,
        "only an employee has schedules; set archetype = \"employee\""
    );
    Ok(())
}

/// What is wrong with a template beyond its files.
pub fn check(blueprint: &Blueprint, look: &Look) -> Result<()> {
    ensure_may_have_schedules(blueprint, blueprint.archetype.unwrap_or_default())?;
    let suits = |kind: &Kind| {
        backends::render(kind, blueprint, Path::new("/"), Default::default())?;
        plan::settings(kind, blueprint.model.as_deref(), blueprint.permissions.mode.as_deref()).map(drop)
    };
    // One that names no kind is sound if any can take it.
    if blueprint.kind.is_none() && look.catalogue.kinds.iter().any(|kind| suits(kind).is_ok()) {
        return Ok(());
    }
    suits(look.catalogue.require(blueprint.kind.as_ref().unwrap_or(&look.config.default_kind))?)
}

fn place(name: &str, request: &Request, blueprint: &Blueprint, folder: &Path) -> Result<Option<Workspace>> {
    let ground = match (&request.branch, &request.folder, blueprint.workspace.unwrap_or_default()) {
        (Some(_), ..) | (_, _, Ground::Worktree) => Ground::Worktree,
        (_, Some(_), _) | (_, _, Ground::Folder) => return Ok(None),
        (_, _, made) => made,
    };
    let worktree = (ground == Ground::Worktree)
        .then(|| workspace::plan_worktree(folder, request.branch.as_deref().unwrap_or(name)));
    let is_ephemeral = blueprint.workspace == Some(Ground::Ephemeral);
    Ok(Some(Workspace {
        path: paths::data()?.join("workspaces").join(name),
        is_ephemeral,
        worktree: worktree.transpose()?,
    }))
}

impl Design<'_> {
    pub fn makes_something(&self) -> bool {
        self.record.manifest != Manifest::default() || !self.steps.is_empty()
    }

    /// What it would make, a line each.
    pub fn describe(&self) -> Vec<String> {
        let Manifest { settings, workspace, .. } = &self.record.manifest;
        let place = workspace.iter().map(|workspace| match &workspace.worktree {
            Some(worktree) => format!("makes      a worktree of {} in {}", worktree.branch, workspace.path.display()),
            None => format!("makes      {}", workspace.path.display()),
        });
        let files = settings
            .iter()
            .flat_map(|top| self.setup.files.iter().map(|file| format!("writes     {}", file.under(top).display())));
        let steps = self.steps.iter().map(|step| match step {
            Step::Clone { url, .. } => format!("clones     {url}"),
            Step::Copy { to, .. } => format!("copies to  {}", to.display()),
            Step::Run { command, .. } => {
                format!("runs       {}", shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default())
            }
        });
        place.chain(files).chain(steps).map(|line| text::visible(&line)).collect()
    }
}
