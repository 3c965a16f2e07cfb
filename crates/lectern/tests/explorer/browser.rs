//! The pages in headless Chromium, which is driven over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::lectern;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync --window-size=1440,900";

struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    requests: usize,
    /// Exceptions, and all that the console was given.
    complaints: Vec<Value>,
    folder: TempDir,
}

impl Browser {
    fn start() -> Browser {
        // The pipe is descriptors 3 and 4. As root, Chromium starts only without its sandbox.
        let script = format!(
            r#"[ "$(id -u)" = 0 ] && root=--no-sandbox
            exec timeout 600 "${{CHROMIUM:-chromium}}" {FLAGS} $root --user-data-dir="$0" 3<&0 4>&1 >&2"#
        );
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", &script]).arg(folder.path().join("profile"));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Browser { process, replies, session: None, requests: 0, complaints: vec![], folder };
        let target =
            browser.ask("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let attached =
            browser.ask("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page.enable", "Runtime.enable", "Log.enable"] {
            browser.ask(domain, json!({}));
        }
        browser
    }

    fn send(&mut self, method: &str, params: Value) {
        self.requests += 1;
        let mut request = json!({"id": self.requests, "method": method, "params": params});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        write!(self.process.stdin.as_mut().unwrap(), "{request}\0").unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut bytes = vec![];
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(
                bytes.pop(),
                Some(0),
                "Chromium has gone; is `chromium` on the PATH, or named by CHROMIUM?"
            );
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            let complaints =
                ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"];
            if complaints.iter().any(|&method| message["method"] == method) {
                self.complaints.push(message);
            } else if is_wanted(&message) {
                return message;
            }
        }
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        let id = self.requests;
        self.wait_for(|message| message["id"] == id)["result"].take()
    }

    /// Opens the page that a command writes, at a link.
    fn open(&mut self, command: &str, input: &str, link: &str) {
        let path = self.folder.path().join(format!("{}.html", self.requests));
        std::fs::write(&path, lectern(&format!("{command} -o -"), input).out).unwrap();
        self.send("Page.navigate", json!({"url": format!("file://{}{link}", path.display())}));
        self.wait_for(|message| message["method"] == "Page.loadEventFired");
        self.evaluate(include_str!("tour.js"));
        self.evaluate("started.then(settled)");
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let mut reply = self.ask(
            "Runtime.evaluate",
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true}),
        );
        assert!(
            reply["exceptionDetails"].is_null() && self.complaints.is_empty(),
            "{reply:#}\n{:#?}",
            self.complaints
        );
        reply["result"]["value"].take()
    }
}

impl Drop for Browser {
    /// Chromium ends when its pipe does.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

/// One test, since a browser is slow to start.
#[test]
fn every_view_of_every_language_works() {
    let browser = &mut Browser::start();
    let back_end = "Passes, Flow, Select, Schedule, Registers, Assembly, Jasmin, C";
    let programs = [
        ("explore exercises/outersum.cmm -O0", "Types, Links, Passes"),
        ("explore queens.cmm --registers 4", "Tokens, Parse tree, AST, Scopes, Types, Links"),
        ("explore collatz.vp", back_end),
        ("explore shapes.cl", back_end),
        ("explore closures.ss", back_end),
        ("explore squares.adacs", back_end),
        ("explore hanoi.adb", back_end),
        ("explore ../tests/bytecode/Handwritten.j", back_end),
        ("explain color exercises/george.graph -k 2", "Registers"),
        ("explain color exercises/spill.tac", "Registers"),
        ("explain select (a+b)*(c+d) --rules exercises/dsp.rules", "Select"),
        ("explain select a-b --rules exercises/dsp.rules", "Select"),
        ("explain schedule exercises/dot.tac", "Schedule"),
        ("explain links exercises/outersum.cmm", "Links"),
    ];
    for (command, views) in programs {
        browser.open(command, "", "");
        let toured = browser.evaluate("tour()");
        assert!(toured.as_str().unwrap().contains(views), "{command}: {toured}");
    }
    links_keys_and_selections_work(browser);
    source_text_stays_text(browser);
}

fn links_keys_and_selections_work(browser: &mut Browser) {
    browser.open("explain color exercises/square.graph -k 2", "", "#view=color&step=2");
    assert_eq!(browser.evaluate("textOf('#caption b')"), "Push a optimistically");
    assert_eq!(browser.evaluate("press('End').then(() => textOf('svg .node'))"), "aR2 bR1 cR2 dR1");
    assert_eq!(browser.evaluate("press('ArrowLeft').then(address)"), "#view=color&step=9");

    let program = "int f(int a) { return a + 1; }\nint g(int b) {\n  return b * 77;\n}";
    browser.open("explore --lang cmm -", program, "#view=ast&function=f&beside=asm");
    browser.evaluate("click([...document.querySelectorAll('#source span')].find((word) => word.textContent === '*'))");
    assert!(browser.evaluate("textOf('#figure .marked')").as_str().unwrap().contains('*'));
    assert!(browser.evaluate("textOf('#other .marked')").as_str().unwrap().contains("$77"));
    browser.evaluate("click([...document.querySelectorAll('#figure .row')].find((row) => row.textContent.includes('77')))");
    assert_eq!(browser.evaluate("textOf('#source .selected')"), "77");

    // A step at the end of a long line brings that line into sight, and leaves the others.
    browser.open("explain color -", &format!("a - b\nb -{:90}c", ""), "#step=2");
    let is_in_sight = "[...document.querySelectorAll('#source [data-at]')].filter((word) => \
        document.elementFromPoint(word.getBoundingClientRect().x + 2, word.getBoundingClientRect().y + 8) === word)";
    assert_eq!(
        browser.evaluate(&format!("{is_in_sight}.map((word) => word.textContent).join('')")),
        "a - bc"
    );
}

fn source_text_stays_text(browser: &mut Browser) {
    let markup = "</script><img src=x onerror=console.log(1)><!-- é😀";
    for (rest, views) in [("", "Assembly"), ("oops", "Errors")] {
        browser.open("explore --lang cmm -", &format!("cout << \"{markup}\" << 12345; {rest}"), "");
        assert!(browser.evaluate("textOf('#source .text')").as_str().unwrap().contains(markup));
        assert!(browser.evaluate("tour()").as_str().unwrap().contains(views));
        assert_eq!(browser.evaluate("document.images.length"), 0);
    }
}
