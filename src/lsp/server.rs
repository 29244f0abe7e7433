//! The thread that talks to the client.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender};
use std::time::Instant;

use foldhash::HashMap;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use super::actions;
use super::documents::{Document, Documents, named_path, real_path};
use super::follower::{Duty, Follower, texts_of};
use super::protocol::{AboutDocument, FETCH, RENDER, SHOW};
use super::published::Published;
use super::requests::{self, Question};
use super::worker::{Failure, Ticket, Worker};
use crate::diagnostic::{Diagnostic, Result};
use crate::editor::{self, Problem};
use crate::system::files::View;
use crate::system::git::Repository;
use crate::system::temporary::Temporary;
use crate::system::watch::{self, DiskChange, SETTLING_TIME, Watch};

const PANIC: &str = "krender has a bug, and could not answer; its log has the place";

pub(super) enum Event {
    Message(Message),
    HungUp,
    Disk(DiskChange),
    /// With the number of the check.
    Checked(u64, Box<Result<Checked, Failure>>),
    Answered(RequestId, Result<Value, Failure>),
}

pub(super) struct Checked {
    problems: Vec<Problem>,
    /// It tells which files a check may read at all.
    view: View,
}

/// What is left to do with an answer, besides sending it.
enum Sequel {
    None,
    /// Opens the texts in the editor, under this file's name.
    Show(PathBuf),
    CheckAgain,
}

/// All that works on the workspace's folder.
struct Crew {
    /// The top of the checkout. A document elsewhere is none of our business.
    top: PathBuf,
    checker: Worker<Checked>,
    explorer: Worker<Value>,
    fetcher: Worker<Value>,
    _watch: Option<Watch>,
}

pub(super) struct Server {
    send: Box<dyn Fn(Message)>,
    events: Sender<Event>,
    /// `None` until the client has named a folder or opened a file.
    crew: Option<Crew>,
    documents: Documents,
    published: Published,
    /// The number of the latest check. The result of any other is stale.
    latest_check: u64,
    running_check: Option<Ticket>,
    last_view: Option<View>,
    requests: HashMap<RequestId, (Ticket, Sequel)>,
    /// What has changed on the disk, and when that is taken to be over.
    unsettled: Option<(BTreeSet<DiskChange>, Instant)>,
    /// Holds the texts that the editor is asked to show.
    shown: Option<Temporary>,
    own_requests: i32,
    is_shut_down: bool,
}

type Refusal = (ErrorCode, String);

impl Server {
    pub(super) fn new(greeting: &Value, send: Box<dyn Fn(Message)>, events: Sender<Event>) -> Self {
        let mut server = Server {
            send,
            events,
            crew: None,
            documents: Documents::default(),
            published: Published::default(),
            latest_check: 0,
            running_check: None,
            last_view: None,
            requests: HashMap::default(),
            unsettled: None,
            shown: None,
            own_requests: 0,
            is_shut_down: false,
        };
        let uri = greeting["workspaceFolders"][0]["uri"].as_str().or(greeting["rootUri"].as_str());
        if let Some(folder) = uri.and_then(named_path) {
            server.open_folder(folder);
        }
        server
    }

    /// Returns whether the client has asked to shut down.
    pub(super) fn run(mut self, inbox: &Receiver<Event>) -> bool {
        loop {
            let wait = self.unsettled.as_ref().map(|(_, end)| end.saturating_duration_since(Instant::now()));
            let event = match wait {
                Some(wait) => inbox.recv_timeout(wait).ok(),
                None => inbox.recv().ok(),
            };
            match event {
                None => self.check(),
                Some(Event::HungUp) => return self.is_shut_down,
                Some(Event::Message(Message::Request(request))) => self.take_request(request),
                Some(Event::Message(Message::Notification(notification))) => self.take_notification(notification),
                Some(Event::Message(Message::Response(_))) => {}
                Some(Event::Disk(change)) => self.note(change),
                Some(Event::Checked(number, checked)) => self.publish(number, *checked),
                Some(Event::Answered(id, answer)) => self.finish_request(id, answer),
            }
        }
    }

    fn open_folder(&mut self, named: PathBuf) {
        let folder = View::disk().destination(&named);
        let events = self.events.clone();
        let tell = move |change| drop(events.send(Event::Disk(change)));
        let watch = watch::work_in(&folder).and_then(|()| Watch::start(std::slice::from_ref(&folder), tell));
        self.crew = Some(Crew {
            top: Repository::top_around(&folder),
            checker: Worker::start(&folder, Duty::Check),
            explorer: Worker::start(&folder, Duty::Explore),
            fetcher: Worker::start(&folder, Duty::Fetch),
            _watch: watch.inspect_err(|error| self.show_message(&error.message)).ok(),
        });
        self.documents.folder = Some((folder, named));
        self.check();
    }

    fn notify(&self, method: &str, parameters: Value) {
        (self.send)(Notification::new(method.to_owned(), parameters).into());
    }

    fn show_message(&self, message: &str) {
        const INFORMATION: u8 = 3;
        self.notify("window/showMessage", json!({"type": INFORMATION, "message": format!("krender: {message}")}));
    }

    fn take_notification(&mut self, Notification { method, params }: Notification) {
        if method == "$/cancelRequest" {
            let id = serde_json::from_value(params["id"].clone()).ok();
            if let Some((id, (ticket, _))) = id.and_then(|id: RequestId| self.requests.remove_entry(&id)) {
                ticket.cancel();
                self.refuse(id, (ErrorCode::RequestCanceled, "the request was cancelled".to_owned()));
            }
        } else if method == "workspace/didChangeWatchedFiles" {
            for change in params["changes"].as_array().into_iter().flatten() {
                change["uri"]
                    .as_str()
                    .and_then(real_path)
                    .into_iter()
                    .for_each(|path| self.note(DiskChange::Path(path)));
            }
        } else if let Ok(about) = serde_json::from_value(params) {
            self.follow_document(&method, about);
        }
    }

    fn follow_document(&mut self, method: &str, about: AboutDocument) {
        let AboutDocument { text_document: given, content_changes, .. } = about;
        let Some(file) = real_path(&given.uri) else { return };
        if self.crew.is_none() {
            let top = Repository::around(&file).map(|repository| repository.top);
            self.open_folder(top.unwrap_or_else(|| file.with_file_name("")));
        }
        if !self.crew.as_ref().is_some_and(|crew| file.starts_with(&crew.top)) {
            return;
        }
        match (method, self.documents.open.get_mut(&file)) {
            ("textDocument/didOpen", _) => {
                let text = given.text.unwrap_or_default().into();
                self.documents.open.insert(file.clone(), Document { uri: given.uri, version: given.version, text });
            }
            ("textDocument/didChange", Some(document)) => {
                content_changes.into_iter().for_each(|change| document.apply(change));
                document.version = given.version;
            }
            ("textDocument/didClose", _) => drop(self.documents.open.remove(&file)),
            ("textDocument/didSave", _) => return self.note(DiskChange::Path(file)),
            _ => return,
        }
        self.published.outdate(&file);
        self.check();
    }

    fn note(&mut self, change: DiskChange) {
        let is_of_no_account = match &change {
            DiskChange::Path(path) => self.last_view.as_ref().is_some_and(|view| view.admit(path).is_err()),
            DiskChange::Index => true,
            DiskChange::Everything => false,
        };
        if is_of_no_account {
            return;
        }
        self.latest_check += 1;
        self.unsettled.get_or_insert_with(|| (BTreeSet::new(), Instant::now() + SETTLING_TIME)).0.insert(change);
    }

    /// Calls off the check that is under way, and starts one of the present texts.
    fn check(&mut self) {
        let changes = Vec::from_iter(self.unsettled.take().into_iter().flat_map(|(changes, _)| changes));
        let Some(crew) = &self.crew else { return };
        if !changes.is_empty() {
            crew.explorer.note(changes.clone());
            crew.checker.note(changes);
        }
        if let Some(ticket) = self.running_check.take() {
            ticket.cancel();
        }
        self.latest_check += 1;
        let texts = texts_of(&self.documents);
        let work = move |follower: &mut Follower| {
            let revisions = follower.revisions(&texts)?;
            let problems = editor::problems(&revisions, &Vec::from_iter(texts.keys().cloned()))?;
            Ok(Checked { problems, view: revisions.new.view().again() })
        };
        let (events, number) = (self.events.clone(), self.latest_check);
        let deliver = move |checked| drop(events.send(Event::Checked(number, Box::new(checked))));
        self.running_check = Some(crew.checker.queue(work, deliver));
    }

    fn publish(&mut self, number: u64, checked: Result<Checked, Failure>) {
        if number != self.latest_check {
            return;
        }
        self.running_check = None;
        self.last_view = checked.as_ref().ok().map(|checked| checked.view.again());
        let problems = match checked {
            Ok(checked) => checked.problems,
            Err(Failure::Error(report)) => vec![editor::problem_of_run(&report)],
            Err(Failure::Panic) => {
                self.show_message(PANIC);
                Vec::new()
            }
        };
        let news = self.published.replace(problems, &self.documents);
        for message in &news.messages {
            self.show_message(message);
        }
        for parameters in news.diagnostics {
            self.notify("textDocument/publishDiagnostics", parameters);
        }
    }

    fn refuse(&self, id: RequestId, (code, message): Refusal) {
        (self.send)(Response::new_err(id, code as i32, message).into());
    }

    fn take_request(&mut self, request: Request) {
        let id = request.id.clone();
        match self.start_request(request) {
            Ok(Some(answer)) => (self.send)(Response::new_ok(id, answer).into()),
            Ok(None) => {}
            Err(refusal) => self.refuse(id, refusal),
        }
    }

    /// Returns the answer, unless a worker will give it.
    fn start_request(&mut self, Request { id, method, params }: Request) -> Result<Option<Value>, Refusal> {
        if self.is_shut_down {
            return Err((ErrorCode::InvalidRequest, "the server has been shut down".to_owned()));
        }
        if method == "shutdown" {
            self.is_shut_down = true;
            return Ok(Some(Value::Null));
        }
        if method == "workspace/executeCommand" {
            return self.start_command(id, &params).map(|()| None);
        }
        let answer = requests::answer_to(&method);
        if answer.is_none() && method != "textDocument/codeAction" {
            return Err((ErrorCode::MethodNotFound, format!("krender does not answer `{method}`")));
        }
        let about: AboutDocument =
            serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
        let file = real_path(&about.text_document.uri).unwrap_or_default();
        match (answer, about.position, about.range, self.documents.open.get(&file).cloned()) {
            (Some(answer), Some(position), _, Some(document)) => {
                let question = Question { documents: self.documents.clone(), file, document, position };
                self.queue(id, Sequel::None, move |follower| answer(&question, follower)).map(|()| None)
            }
            (None, _, Some(range), _) => {
                Ok(Some(actions::at(&file, range, self.published.in_file(&file), &self.documents).into()))
            }
            _ => Ok(Some(Value::Null)),
        }
    }

    fn start_command(&mut self, id: RequestId, parameters: &Value) -> Result<(), Refusal> {
        let documents = self.documents.clone();
        let file = parameters["arguments"][0].as_str().and_then(real_path);
        match (parameters["command"].as_str().unwrap_or_default(), file) {
            (FETCH, _) => self.queue(id, Sequel::CheckAgain, move |follower| requests::fetch(&documents, follower)),
            (command @ (RENDER | SHOW), Some(file)) => {
                let sequel = if command == SHOW { Sequel::Show(file.clone()) } else { Sequel::None };
                self.queue(id, sequel, move |follower| requests::render(&file, &documents, follower))
            }
            _ => Err((ErrorCode::InvalidParams, "there is no such command, or it lacks a file's URI".to_owned())),
        }
    }

    fn queue(
        &mut self,
        id: RequestId,
        sequel: Sequel,
        work: impl Fn(&mut Follower) -> Result<Value> + Send + 'static,
    ) -> Result<(), Refusal> {
        if self.unsettled.is_some() {
            self.check();
        }
        let crew = self.crew.as_ref().ok_or((ErrorCode::RequestFailed, "no folder or file is open".to_owned()))?;
        let worker = if matches!(sequel, Sequel::CheckAgain) { &crew.fetcher } else { &crew.explorer };
        let (events, answered) = (self.events.clone(), id.clone());
        let ticket = worker.queue(work, move |answer| drop(events.send(Event::Answered(answered, answer))));
        self.requests.insert(id, (ticket, sequel));
        Ok(())
    }

    fn finish_request(&mut self, id: RequestId, answer: Result<Value, Failure>) {
        let Some((_, sequel)) = self.requests.remove(&id) else { return };
        let answer = match (answer, sequel) {
            (Err(Failure::Panic), _) => return self.refuse(id, (ErrorCode::InternalError, PANIC.to_owned())),
            // The diagnostics show what is wrong, and a failed hover would say it again at each move of the mouse.
            (Err(Failure::Error(_)), Sequel::None) => Value::Null,
            (Err(Failure::Error(report)), _) => return self.refuse(id, (ErrorCode::RequestFailed, report.one_line())),
            (Ok(answer), Sequel::None) => answer,
            (Ok(answer), Sequel::Show(file)) => {
                if let Err(error) = self.show_texts(&file, &answer) {
                    self.show_message(&error.message);
                }
                answer
            }
            (Ok(answer), Sequel::CheckAgain) => {
                self.show_message(answer.as_str().unwrap_or_default());
                self.note(DiskChange::Everything);
                answer
            }
        };
        (self.send)(Response::new_ok(id, answer).into());
    }

    /// An editor opens only files, so these go into a temporary folder.
    fn show_texts(&mut self, file: &Path, preview: &Value) -> Result<()> {
        let folder = self.shown.take().map_or_else(Temporary::folder, Ok)?;
        for (key, extension) in [("rendered", "rendered.yaml"), ("diff", "diff")] {
            let Some(text) = preview[key].as_str().filter(|text| !text.is_empty()) else { continue };
            let name = Path::new(file.file_name().unwrap_or_default()).with_extension(extension);
            let written = folder.write(&name, text.as_bytes());
            let written = written.map_err(|error| Diagnostic::cannot_write(&name, &error))?;
            self.own_requests += 1;
            let parameters = json!({"uri": self.documents.uri(&written), "takeFocus": true});
            (self.send)(Request::new(self.own_requests.into(), "window/showDocument".to_owned(), parameters).into());
        }
        self.shown = Some(folder);
        Ok(())
    }
}
