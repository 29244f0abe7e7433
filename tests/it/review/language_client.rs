//! A client that speaks the protocol to the real binary.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};
use url::Url;

use super::repository::Repository;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client<'a> {
    repository: &'a Repository,
    server: Child,
    inbox: Receiver<Message>,
    last_number: i32,
    /// The open files, by their paths in the repository.
    pub texts: BTreeMap<String, String>,
    /// The last diagnostics of each file.
    pub published: BTreeMap<String, Value>,
    /// All that the server has sent besides answers.
    pub heard: Vec<(String, Value)>,
}

impl<'a> Client<'a> {
    pub fn start(repository: &'a Repository) -> Self {
        Self::start_at(repository, Url::from_file_path(&repository.top).unwrap().as_str().into())
    }

    pub fn start_at(repository: &'a Repository, root: Value) -> Self {
        let mut command = repository.command(env!("CARGO_BIN_EXE_krender"));
        command.arg("lsp").current_dir(repository.top.parent().unwrap());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(message);
            }
        });
        let (texts, published, heard) = Default::default();
        let mut client = Client { repository, server, inbox, last_number: 0, texts, published, heard };
        client.ask("initialize", json!({"rootUri": root, "capabilities": {}}));
        client.tell("initialized", json!({}));
        client
    }

    pub fn uri(&self, file: &str) -> String {
        Url::from_file_path(self.repository.top.join(file)).unwrap().into()
    }

    fn file_of(&self, uri: &Value) -> String {
        let path = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        path.strip_prefix(&self.repository.top).unwrap().to_str().unwrap().replace('\\', "/")
    }

    pub fn tell(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    pub fn send(&mut self, method: &str, parameters: Value) -> i32 {
        self.last_number += 1;
        let request = Request::new(self.last_number.into(), method.into(), parameters);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        self.last_number
    }

    fn receive(&mut self) -> Option<Response> {
        let (method, parameters) = match self.inbox.recv_timeout(PATIENCE).expect("the server says nothing more") {
            Message::Response(response) => return Some(response),
            Message::Notification(Notification { method, params })
            | Message::Request(Request { method, params, .. }) => (method, params),
        };
        if method == "textDocument/publishDiagnostics" {
            self.published.insert(self.file_of(&parameters["uri"]), parameters.clone());
        }
        self.heard.push((method, parameters));
        None
    }

    /// The answer, or the code of the error.
    pub fn answer(&mut self, number: i32) -> Result<Value, i32> {
        loop {
            if let Some(response) = self.receive().filter(|response| response.id == number.into()) {
                return response.response_result.map_err(|error| error.code);
            }
        }
    }

    pub fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let number = self.send(method, parameters);
        self.answer(number).unwrap()
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    /// Opens a file with a text, or changes all of it. Returns the version.
    pub fn put(&mut self, file: &str, text: &str) -> i32 {
        self.last_number += 1;
        let mut document = json!({"uri": self.uri(file), "version": self.last_number});
        if self.texts.insert(file.into(), text.into()).is_some() {
            self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
        } else {
            document["text"] = text.into();
            self.tell("textDocument/didOpen", json!({"textDocument": document}));
        }
        self.last_number
    }

    pub fn close(&mut self, file: &str) {
        self.texts.remove(file);
        self.tell("textDocument/didClose", json!({"textDocument": {"uri": self.uri(file)}}));
    }

    /// Waits for all diagnostics of a version.
    pub fn settle(&mut self, file: &str, version: i32) {
        self.wait_until(|client| client.published.get(file).is_some_and(|it| it["version"] == version));
        // They are sent in one go, so an answer comes after the last.
        let number = self.send("nothing/known", json!({}));
        assert_eq!(self.answer(number), Err(-32601));
    }

    pub fn set(&mut self, file: &str, text: &str) {
        let version = self.put(file, text);
        self.settle(file, version);
    }

    #[track_caller]
    fn edited(&self, file: &str, old: &str, new: &str) -> String {
        let text = self.texts.get(file).cloned().unwrap_or_else(|| self.repository.read(file));
        assert!(text.contains(old), "no {old:?} in {file}");
        text.replacen(old, new, 1)
    }

    #[track_caller]
    pub fn edit(&mut self, file: &str, old: &str, new: &str) {
        self.set(file, &self.edited(file, old, new));
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.published
            .iter()
            .flat_map(|(file, it)| it["diagnostics"].as_array().unwrap().iter().map(move |it| (file, it)))
    }

    /// `file:line code` of each error and warning.
    pub fn problems(&self) -> Vec<String> {
        let serious = self.diagnostics().filter(|(_, it)| it["severity"] != 3);
        let line = |it: &Value| it["range"]["start"]["line"].as_u64().unwrap() + 1;
        serious.map(|(file, it)| format!("{file}:{} {}", line(it), it["code"].as_str().unwrap_or("error"))).collect()
    }

    /// Puts `new` in the place of `old`, and returns the position of the `‸` in it.
    #[track_caller]
    pub fn cursor(&mut self, file: &str, old: &str, new: &str) -> Value {
        let text = self.edited(file, old, new);
        let (before, after) = text.split_once('‸').unwrap();
        self.put(file, &format!("{before}{after}"));
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"textDocument": {"uri": self.uri(file)}, "position": {"line": before.matches('\n').count(), "character": character}})
    }

    /// `marked` is a piece of the file, with `‸` for the cursor.
    #[track_caller]
    pub fn hover(&mut self, file: &str, marked: &str) -> String {
        let cursor = self.cursor(file, &marked.replace('‸', ""), marked);
        self.ask("textDocument/hover", cursor)["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// `file:line` of each `definition`, or of the `references`.
    #[track_caller]
    pub fn go(&mut self, to: &str, file: &str, marked: &str) -> Vec<String> {
        let cursor = self.cursor(file, &marked.replace('‸', ""), marked);
        let places = self.ask(&format!("textDocument/{to}"), cursor);
        let line = |it: &Value| it["range"]["start"]["line"].as_u64().unwrap() + 1;
        places.as_array().unwrap().iter().map(|it| format!("{}:{}", self.file_of(&it["uri"]), line(it))).collect()
    }

    /// The labels, after an edit that is then taken back.
    #[track_caller]
    pub fn complete(&mut self, file: &str, old: &str, new: &str) -> Vec<String> {
        let before = self.edited(file, "", "");
        let cursor = self.cursor(file, old, new);
        let items = self.ask("textDocument/completion", cursor);
        self.put(file, &before);
        items.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap().to_owned()).collect()
    }

    /// Makes the edit of the action whose title starts so, for the file's first diagnostic. Says whether there is one.
    pub fn act(&mut self, file: &str, title: &str) -> bool {
        let range = self.published[file]["diagnostics"][0]["range"].clone();
        let actions =
            self.ask("textDocument/codeAction", json!({"textDocument": {"uri": self.uri(file)}, "range": range}));
        let mut actions = actions.as_array().unwrap().iter();
        let Some(action) = actions.find(|it| it["title"].as_str().unwrap().starts_with(title)) else { return false };
        let edit = &action["edit"]["changes"][self.uri(file)][0];
        let text = &self.texts[file];
        let offset = |end: &str| {
            let [line, character] = ["line", "character"].map(|key| edit["range"][end][key].as_u64().unwrap() as usize);
            let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
            let units = Vec::from_iter(text[start..].encode_utf16().take(character));
            start + String::from_utf16(&units).unwrap().len()
        };
        let edited = [&text[..offset("start")], edit["newText"].as_str().unwrap(), &text[offset("end")..]].concat();
        self.set(file, &edited);
        true
    }

    pub fn command(&mut self, name: &str, file: &str) -> Value {
        self.ask("workspace/executeCommand", json!({"command": name, "arguments": [self.uri(file)]}))
    }

    pub fn stop(mut self) {
        self.ask("shutdown", Value::Null);
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}
