//! The program's text: indented lines, counted.

#[derive(Debug)]
pub(crate) struct Text {
    text: String,
    lines: usize,
    depth: usize,
    /// Blanks for each level.
    pub(crate) step: usize,
}

impl Text {
    pub(crate) fn new() -> Self {
        Text { text: String::new(), lines: 0, depth: 0, step: 4 }
    }

    pub(crate) fn lines(&self) -> usize {
        self.lines
    }

    /// Writes a line, or several that keep their indentation relative to each other.
    pub(crate) fn line(&mut self, text: impl AsRef<str>) {
        for line in text.as_ref().split('\n') {
            if !line.is_empty() {
                self.text.extend(std::iter::repeat_n(' ', self.depth * self.step));
            }
            self.text.push_str(line);
            self.text.push('\n');
            self.lines += 1;
        }
    }

    /// Writes a line, and indents those after it.
    pub(crate) fn open(&mut self, text: impl AsRef<str>) {
        self.line(text);
        self.depth += 1;
    }

    /// Writes a line one level out, as `else` stands, and goes back in.
    pub(crate) fn reopen(&mut self, text: impl AsRef<str>) {
        self.dedent();
        self.open(text);
    }

    /// Goes one level out, and writes a line.
    pub(crate) fn close(&mut self, text: impl AsRef<str>) {
        self.dedent();
        self.line(text);
    }

    pub(crate) fn dedent(&mut self) {
        self.depth -= 1;
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }
}
