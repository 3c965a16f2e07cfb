//! The HTML file: a fixed frame, style and script, then the data in compressed chunks that the
//! script opens when it needs them. All of the user's text is inside those chunks, which are in
//! base 64, so none of it can be taken for markup.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;
use serde::Serialize;

use crate::{At, SourceMap};

const FRAME: &str = include_str!("../page/frame.html");
const STYLE: &str = include_str!("../page/style.css");
const SCRIPTS: [&str; 10] = [
    include_str!("../page/elements.js"),
    include_str!("../page/listing.js"),
    include_str!("../page/drawing.js"),
    include_str!("../page/stages.js"),
    include_str!("../page/flow.js"),
    include_str!("../page/tiles.js"),
    include_str!("../page/ring.js"),
    include_str!("../page/color.js"),
    include_str!("../page/schedule.js"),
    include_str!("../page/main.js"),
];

/// Decks share a chunk up to this size: enough to compress well, and opened in a few milliseconds.
const CHUNK_BYTES: usize = 1 << 19;
const COMPRESSION_LEVEL: u8 = 4;

#[derive(Default, Serialize)]
pub struct Page {
    title: String,
    /// The options that it was made with.
    pub subtitle: String,
    source: String,
    /// The name and first line of each file.
    files: Vec<(String, usize)>,
    /// What starts a comment in the source.
    pub comment: &'static str,
    pub(crate) keywords: Vec<String>,
    pub(crate) functions: Vec<(String, At)>,
    /// For each line of the source, the function that it belongs to.
    pub(crate) owners: Vec<Option<usize>>,
    pub(crate) first_function: usize,
    pub(crate) first_view: usize,
    pub views: Vec<View>,
}

#[derive(Serialize)]
pub struct View {
    /// As a link names it.
    key: &'static str,
    title: &'static str,
    /// The script's way of drawing it.
    kind: &'static str,
    /// As JSON: one for the program, or one for each function. With none, it draws those of the
    /// view before it.
    #[serde(skip)]
    decks: Vec<String>,
    /// Where each deck lies: its chunk, and its place there.
    places: Vec<(usize, usize)>,
}

impl View {
    pub fn new(
        key: &'static str,
        title: &'static str,
        kind: &'static str,
        decks: Vec<String>,
    ) -> View {
        View { key, title, kind, decks, places: vec![] }
    }
}

impl Page {
    pub fn new(title: impl Into<String>, map: &SourceMap) -> Page {
        Page {
            title: title.into(),
            source: map.text.clone(),
            files: map.files(),
            ..Page::default()
        }
    }

    pub fn into_html(mut self) -> String {
        // The first chunk is the page's own description.
        let mut chunks: Vec<Vec<String>> = vec![vec![]];
        let mut previous = vec![];
        for view in &mut self.views {
            let mut size = CHUNK_BYTES;
            for deck in view.decks.drain(..) {
                if size + deck.len() > CHUNK_BYTES {
                    chunks.push(vec![]);
                    size = 0;
                }
                let last = chunks.len() - 1;
                size += deck.len();
                view.places.push((last, chunks[last].len()));
                chunks[last].push(deck);
            }
            if view.places.is_empty() {
                view.places = previous;
            }
            previous = view.places.clone();
        }
        chunks[0].push(serde_json::to_string(&self).expect("a page is plain data"));
        let data: String = chunks.into_par_iter().map(pack).collect();
        let script = SCRIPTS.concat();
        FRAME.replace("<!-- style -->", &format!("<style>\n{STYLE}</style>")).replace(
            "<!-- data and script -->",
            &format!("{data}<script>\n\"use strict\";\n{script}</script>"),
        )
    }
}

fn pack(decks: Vec<String>) -> String {
    let json = format!("[{}]", decks.join(","));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), COMPRESSION_LEVEL);
    format!("<script type=\"text/plain\" class=\"chunk\">{}</script>\n", STANDARD.encode(packed))
}
