//! The language server: the protocol on standard input and output, over the answers of `editor`.
//!
//! One thread keeps the open texts and talks to the client, and never renders. One worker checks, and another answers
//! requests, each with a session of its own, so neither waits for the other.

mod actions;
mod documents;
mod follower;
mod protocol;
mod published;
mod requests;
mod server;
mod worker;

use std::sync::mpsc;

use lsp_server::Connection;

use crate::diagnostic::{Diagnostic, Result};
use server::{Event, Server};

/// Serves one client. Returns whether that asked for the end, as the protocol wants it to.
pub(crate) fn serve() -> Result<bool> {
    let (connection, threads) = Connection::stdio();
    let refused = |error| Diagnostic::error(format_args!("this is no client of a language server: {error}"));
    let (id, greeting) = connection.initialize_start().map_err(refused)?;
    connection.initialize_finish(id, protocol::capabilities()).map_err(refused)?;

    let Connection { sender, receiver } = connection;
    let (events, inbox) = mpsc::channel();
    let from_client = events.clone();
    std::thread::spawn(move || {
        for message in receiver {
            let _ = from_client.send(Event::Message(message));
        }
        let _ = from_client.send(Event::HungUp);
    });
    let send = Box::new(move |message| drop(sender.send(message)));
    let was_shut_down = Server::new(&greeting, send, events).run(&inbox);
    threads.join().map_err(|error| Diagnostic::error(format_args!("cannot talk to the client: {error}")))?;
    Ok(was_shut_down)
}
