//! `--lsp`: a language server. It parses, resolves and checks, and never runs anything.
//!
//! Each request analyses its program afresh, which takes milliseconds, so nothing but the open texts is kept.

mod completion;
mod describe;
mod diagnostics;
mod index;
mod navigation;
mod outline;
mod project;
mod text;

use std::io::{self, BufRead, ErrorKind, Write};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::project::Project;
use super::arguments::Arguments;
use super::output;
use crate::syntax::Diagnostics;
use crate::vm::{self, Purpose};

/// Why a request is refused.
type Refusal = (ErrorCode, String);

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "completionProvider": { "triggerCharacters": ["."] },
        "hoverProvider": true,
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": { "legend": { "tokenTypes": outline::TOKEN_TYPES, "tokenModifiers": [] }, "full": true },
    })
}

struct Server {
    project: Project,
    is_shut_down: bool,
    /// The documents whose diagnostics are out of date, the one being edited last.
    stale: Vec<String>,
}

/// Gives the exit status.
pub fn serve(arguments: &Arguments) -> Result<i32, Diagnostics> {
    let project = Project::new(vm::compiler_options(&arguments.options(), Purpose::Command));
    let mut server = Server { project, is_shut_down: false, stale: Vec::new() };
    let status = server.converse(&mut io::BufReader::new(io::stdin().lock()), &mut io::stdout().lock());
    status.map_err(|cause| output::error(format!("cannot talk to the editor: {cause}")))
}

impl Server {
    fn converse(&mut self, input: &mut io::BufReader<impl io::Read>, out: &mut impl Write) -> io::Result<i32> {
        loop {
            // While more keystrokes are waiting, diagnostics would be out of date before they were shown.
            if input.buffer().is_empty() {
                self.publish(out)?;
            }
            match Message::read(input) {
                Ok(Some(Message::Request(request))) => {
                    self.publish(out)?;
                    Message::from(self.answer(request)).write(out)?;
                }
                Ok(Some(Message::Notification(notification))) if notification.method != "exit" => {
                    self.take_note(&notification)
                }
                Ok(Some(Message::Response(_))) => {}
                Ok(_) => return Ok(i32::from(!self.is_shut_down)),
                Err(cause) if cause.kind() == ErrorKind::InvalidData && !input.fill_buf()?.is_empty() => {
                    output::tell(&format!("dino: a message was passed over: {cause}\n"));
                }
                Err(cause) => return Err(cause),
            }
        }
    }

    fn publish(&mut self, out: &mut impl Write) -> io::Result<()> {
        while let Some(uri) = self.stale.pop() {
            let report = diagnostics::report(&self.project, &uri);
            Message::from(Notification::new("textDocument/publishDiagnostics".to_owned(), report)).write(out)?;
        }
        Ok(())
    }

    fn take_note(&mut self, Notification { method, params }: &Notification) {
        let document = &params["textDocument"];
        let Some(uri) = document["uri"].as_str() else { return };
        match method.as_str() {
            "textDocument/didOpen" => self.project.open(uri, document),
            "textDocument/didChange" => self.project.change(uri, document, &params["contentChanges"]),
            "textDocument/didClose" => self.project.close(uri),
            "textDocument/didSave" => {}
            _ => return,
        }
        for uri in self.project.dependents_of(uri).into_iter().chain([uri.to_owned()]) {
            self.stale.retain(|other| *other != uri);
            self.stale.push(uri);
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        match self.result_of(&method, &params) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn result_of(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let (project, position) = (&self.project, &params["position"]);
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let result = match method {
            _ if self.is_shut_down => {
                return Err((ErrorCode::InvalidRequest, "the server has been shut down".to_owned()));
            }
            "initialize" => {
                self.project.set_folders(params);
                Some(
                    json!({ "capabilities": capabilities(), "serverInfo": { "name": "dino", "version": env!("CARGO_PKG_VERSION") } }),
                )
            }
            "shutdown" => {
                self.is_shut_down = true;
                None
            }
            "textDocument/completion" => completion::complete(project, uri, position),
            "textDocument/hover" => describe::hover(project, uri, position),
            "textDocument/signatureHelp" => describe::signature_help(project, uri, position),
            "textDocument/definition" => navigation::definition(project, uri, position),
            "textDocument/references" => {
                navigation::references(project, uri, position, params["context"]["includeDeclaration"] != false)
            }
            "textDocument/rename" => {
                let renamed =
                    navigation::rename(project, uri, position, params["newName"].as_str().unwrap_or_default());
                Some(renamed.map_err(|message| (ErrorCode::RequestFailed, message))?)
            }
            "textDocument/documentSymbol" => outline::symbols(project, uri),
            "textDocument/semanticTokens/full" => outline::semantic_tokens(project, uri),
            "textDocument/formatting" => formatting(project, uri),
            _ => return Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        };
        Ok(result.unwrap_or_default())
    }
}

/// One edit of the whole text. A text with a syntax error is left alone.
fn formatting(project: &Project, uri: &str) -> Option<Value> {
    let old = project.text(uri)?;
    let new = crate::format::format_text(uri, &old).ok()?;
    let end = json!({ "line": old.matches('\n').count(), "character": text::utf16_length(old.rsplit('\n').next()?) });
    let edit = json!({ "range": { "start": { "line": 0, "character": 0 }, "end": end }, "newText": new });
    Some(Value::from_iter((new != *old).then_some(edit)))
}
