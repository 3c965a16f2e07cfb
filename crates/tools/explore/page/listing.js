// Lines of text that are drawn only while they are in sight, and how they follow the selection.

const ROW_HEIGHT = 1.45;
const WORDS = /"(?:\\.|[^"\\])*"?|[%$@]?[A-Za-z_]\w*(?:\.\w+)*|%\d+(?:\.\d+)?|\$?\d[\w.]*|\s+|[^]/g;

/**
 * @param {Rows} rows
 * @returns {Row[]}
 */
function unpack({ text, advances, lengths, aside }) {
  let start = 0;
  return text.map((line, index) => {
    start += advances[index];
    return {
      text: line,
      at: lengths[index] ? [start, start + lengths[index]] : NOWHERE,
      aside: aside[index],
    };
  });
}

/**
 * A line in colour, as pieces of text with their offsets and classes.
 * @param {string} text
 * @param {string} comment
 * @param {(word: string, offset: number) => boolean} isKeyword
 * @returns {[offset: number, text: string, kind: string][]}
 */
function colour(text, comment, isKeyword) {
  /** @type {[number, string, string][]} */
  const pieces = [];
  for (const { 0: word, index = 0 } of shorten(text, 400).matchAll(WORDS)) {
    if (comment && text.startsWith(comment, index))
      return [...pieces, [index, text.slice(index, 400), "comment"]];
    const isName = /^[A-Za-z_]/.test(word);
    const kind =
      word[0] === '"'
        ? "string"
        : /^\$?\d/.test(word)
          ? "number"
          : /^[%$@]\w/.test(word)
            ? "value"
            : "";
    pieces.push([index, word, isName && isKeyword(word, index) ? "keyword" : kind]);
  }
  return pieces;
}

/**
 * Paints code, with each line's operation as its keyword.
 * @param {string} comment
 * @param {Set<string>} lit The words that are to stand out.
 */
function asCode(comment, lit = new Set()) {
  return (/** @type {Row} */ row) => {
    const operation =
      /^[^="]* = (?=[a-z][\w.]* [^-+*/])|^\s*\.?(?=[a-z][\w.]*( (?!:?=|<-|←|on entry)|$))/.exec(row.text);
    return colour(row.text, comment, (_, offset) => offset === operation?.[0].length).map(
      ([, text, kind]) =>
        html("span", { class: classes({ [kind]: kind, selected: lit.has(text) }) }, text),
    );
  };
}

/**
 * The rows that stand for a part of the source: those inside it, or else the smallest around it, or
 * else those on its line.
 * @param {Row[]} rows
 * @param {At} selected
 */
function counterparts(rows, [start, end]) {
  if (!end) return [];
  const placed = indexes(rows.length).filter((index) => rows[index].at[1]);
  const inside = (/** @type {At} */ [from, to]) =>
    placed.filter((index) => from <= rows[index].at[0] && rows[index].at[1] <= to);
  const within = inside([start, end]);
  if (within.length) return within;
  const size = (/** @type {number} */ index) => rows[index].at[1] - rows[index].at[0];
  const around = placed.filter((index) => rows[index].at[0] <= start && end <= rows[index].at[1]);
  const least = around.reduce((best, index) => Math.min(best, size(index)), Infinity);
  return around.length
    ? around.filter((index) => size(index) === least)
    : inside(lineAround(start));
}

class Listing {
  /**
   * @param {HTMLElement} body
   * @param {(row: Row, index: number) => Child[]} paint
   * @param {(row: Row, index: number, event?: Event) => void} choose
   */
  constructor(body, paint, choose = (row) => pick(row.at, body)) {
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Set<number>} */
    this.marked = new Set();
    this.current = -1;
    /**
     * What stands left of a row's text.
     * @type {(index: number) => Child}
     */
    this.margin = () => null;
    /** The most letters by which an aside stands from the left. */
    this.asideColumn = 40;
    this.paint = paint;
    this.choose = choose;
    this.body = body;
    this.sheet = html("div", { class: "sheet" });
    body.classList.add("listing");
    body.replaceChildren(this.sheet);
    body.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(body);
  }

  /** @param {Row[]} rows */
  show(rows) {
    this.rows = rows;
    this.marked = new Set();
    this.current = -1;
    const width = largest(rows.map((row) => (row.aside ? row.text.length : 0)));
    this.sheet.style.cssText = `height: ${rows.length * ROW_HEIGHT}em; --text-width: ${Math.min(width, this.asideColumn) + 2}ch`;
    this.draw();
    return this;
  }

  rowHeight() {
    return ROW_HEIGHT * parseFloat(getComputedStyle(this.sheet).fontSize);
  }

  draw() {
    if (!this.body.isConnected) return;
    const first = Math.max(0, Math.floor(this.body.scrollTop / this.rowHeight()) - 5);
    const sight = this.rows.slice(
      first,
      first + Math.ceil(this.body.clientHeight / this.rowHeight()) + 10,
    );
    const drawn = sight.map((row, offset) => {
      const index = first + offset;
      const kind = classes({
        row: true,
        [row.kind ?? ""]: row.kind,
        marked: this.marked.has(index),
        current: index === this.current,
      });
      return html(
        "div",
        {
          class: kind,
          style: `top: ${index * ROW_HEIGHT}em`,
          click: (event) => this.take(index, event),
        },
        html("span", { class: "gutter" }, row.gutter),
        this.margin(index),
        html("span", { class: "text" }, this.paint(row, index)),
        row.aside && html("span", { class: "aside" }, row.aside),
      );
    });
    this.sheet.replaceChildren(...drawn);
  }

  /**
   * @param {number} index
   * @param {Event} [event]
   */
  take(index, event) {
    // Dragging selects text to copy.
    if (event && getSelection()?.isCollapsed === false) return;
    this.current = index;
    this.choose(this.rows[index], index, event);
    this.draw();
  }

  /** @param {number} by */
  move(by) {
    const from = this.current >= 0 ? this.current + by : ([...this.marked][0] ?? 0);
    if (!this.rows[from]) return;
    this.reveal([from]);
    this.take(from);
  }

  /**
   * Scrolls to the first of these rows, unless one is in sight.
   * @param {number[]} rows
   */
  reveal(rows) {
    const [top, height] = [
      this.body.scrollTop / this.rowHeight(),
      this.body.clientHeight / this.rowHeight(),
    ];
    if (rows.length && !rows.some((row) => top <= row && row + 2 <= top + height)) {
      this.body.scrollTop = (rows[0] - height / 3) * this.rowHeight();
    }
  }

  /**
   * @param {number[]} rows
   * @param {boolean} scroll
   */
  mark(rows, scroll) {
    this.marked = new Set(rows);
    if (scroll) {
      this.current = -1;
      this.reveal(rows);
    }
    this.draw();
    return rows.length > 0;
  }

  /**
   * @param {At} at
   * @param {boolean} scroll
   */
  select(at, scroll) {
    return this.mark(counterparts(this.rows, at), scroll);
  }
}

/**
 * A view that is one listing.
 * @param {string} title
 * @param {string} comment
 */
function plainListing(title, comment) {
  return (/** @type {HTMLElement} */ pane, /** @type {Deck<Rows, null>} */ deck) =>
    Object.assign(new Listing(panel(pane, title), asCode(comment)), { asideColumn: 20 }).show(
      unpack(deck.figure),
    );
}
