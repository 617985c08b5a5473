//! Asks rust-analyzer about the inside of a kernel, as an editor would.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

const PROGRAM: &str = "use warpproof::prelude::*;

#[gpu_device]
fn doubled(value: f32) -> f32 {
    value * 2.0
}

#[gpu_kernel(block = 64)]
fn scale(data: &mut [f32]) {
    #[shared]
    let mut staged: [f32; 64];
    let position = thread_idx().x;
    staged[position] = data[global_idx().x];
    // EDIT
    data[global_idx().x] = doubled(staged[position]).abs();
}

fn main() {
    let _launch = scale::preload(&Device::cpu());
}
";

/// What takes the place of the comment.
const EDITS: [(&str, &str); 5] = [
    ("no error", ""),
    ("a divergent barrier", "if position < 3 { sync_threads(); }"),
    ("a type error", "let wrong: bool = position;"),
    ("an unknown name", "sync_thr();"),
    ("a half-typed line", "let next = staged[position].;"),
];

/// The method, the text at whose start the cursor stands, and what the answer must hold.
const QUESTIONS: [(&str, &str, &str); 8] = [
    ("hover", "position]).abs", "let position: usize"),
    ("hover", "staged[position]).abs", "[f32; 64]"),
    ("hover", "thread_idx", "fn thread_idx"),
    ("definition", "doubled(staged", r#""line":3"#),
    ("definition", "position]).abs", r#""line":11"#),
    ("completion", "abs()", r#""sqrt""#),
    ("completion", "doubled(staged", r#""sync_threads""#),
    ("completion", "preload", r#""launch""#),
];

pub fn run(shell: &Shell) -> Result<()> {
    let advice = "install rust-analyzer with `rustup component add rust-analyzer rust-src`";
    cmd!(shell, "rust-analyzer --version").run().context(advice)?;
    let (root, scratch) = (shell.current_dir(), shell.create_temp_dir()?);
    shell.change_dir(scratch.path());
    crate::write_program(shell, &root, &format!("{{ path = {:?} }}", root.join("runtime")))?;
    shell.write_file("src/main.rs", PROGRAM)?;

    let (mut server, uri) = (Server::start()?, crate::file_url(&scratch.path().join("src/main.rs")));
    let capabilities = json!({ "experimental": { "serverStatusNotification": true } });
    let options = json!({ "checkOnSave": false, "cachePriming": { "enable": false } });
    let folder = crate::file_url(scratch.path());
    server.ask(
        "initialize",
        json!({ "rootUri": folder, "capabilities": capabilities, "initializationOptions": options }),
    )?;
    server.send(json!({ "method": "initialized", "params": {} }))?;
    while server.receive()?["params"]["quiescent"] != true {}

    let mut wrong = 0;
    for (state, edit) in EDITS {
        let text = PROGRAM.replace("// EDIT", edit);
        let document = json!({ "textDocument": { "uri": uri, "languageId": "rust", "version": 0, "text": text } });
        server.send(json!({ "method": "textDocument/didOpen", "params": document }))?;
        let typed = edit.ends_with(".;").then_some(("completion", ";\n    data[", r#""sqrt""#));
        for (method, cursor, expected) in QUESTIONS.into_iter().chain(typed) {
            let before = &text[..text.rfind(cursor).context("the cursor's text is in the program")?];
            let (line, character) = (before.matches('\n').count(), before.rsplit('\n').next().map(str::len));
            let place = json!({ "textDocument": { "uri": uri }, "position": { "line": line, "character": character } });
            let answer = server.ask(&format!("textDocument/{method}"), place)?.to_string();
            if !answer.contains(expected) {
                println!("with {state}, {method} at {cursor:?} lacks {expected}: {answer:.300}");
                wrong += 1;
            }
        }
        server.send(json!({ "method": "textDocument/didClose", "params": { "textDocument": { "uri": uri } } }))?;
    }
    ensure!(wrong == 0, "{wrong} answers were wrong");
    println!("hover, go-to-definition and completion work in all {} states of the kernel", EDITS.len());
    Ok(())
}

struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
}

impl Server {
    fn start() -> Result<Self> {
        let mut process = Command::new("rust-analyzer").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(process.stdout.take().context("its output is piped")?);
        Ok(Self { process, replies, requests: 0 })
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let (text, input) = (message.to_string(), self.process.stdin.as_mut().context("its input is piped")?);
        Ok(write!(input, "Content-Length: {}\r\n\r\n{text}", text.len())?)
    }

    fn receive(&mut self) -> Result<Value> {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            ensure!(self.replies.read_line(&mut header)? > 0, "rust-analyzer has stopped");
        }
        let length = header.lines().find_map(|line| line.strip_prefix("Content-Length: ")).context("no length")?;
        Ok(serde_json::from_reader(self.replies.by_ref().take(length.parse()?))?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        /// The error of a request that a change to the files has overtaken.
        const CONTENT_MODIFIED: i32 = -32801;
        self.requests += 1;
        self.send(json!({ "id": self.requests, "method": method, "params": params }))?;
        loop {
            let reply = self.receive()?;
            if reply["id"] == self.requests && reply["method"].is_null() {
                return if reply["error"]["code"] == CONTENT_MODIFIED { self.ask(method, params) } else { Ok(reply) };
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
