// The frame: which view, function and step are shown, the selection, the keys, and the address.

/** @type {Record<string, (pane: HTMLElement, deck: Deck<any, any>) => Painter>} */
const PAINTERS = {
  tokens: plainListing("Each token's kind and text", ""),
  outline: outlineView,
  links: linksView,
  passes: passesView,
  flow: flowView,
  tiles: tilesView,
  schedule: scheduleView,
  color: colorView,
  assembly: plainListing("x86-64", "#"),
  jasmin: plainListing("Jasmin, with the operand stack after each instruction", "; "),
  c: plainListing("C, without its #line marks", "/*"),
  messages: messagesView,
};
/** The kinds of view that can stand beside another. */
const NARROW = ["tokens", "outline", "passes", "assembly", "jasmin", "c"];

/** @type {Page} */
let page;
/** @type {Listing} */
let source;
/** @type {Listing} */
let stepList;
/** `view` and `beside` are places in `page.views`; `beside` is -1 for none. */
const state = { view: 0, beside: -1, function: 0, step: 0 };
let selection = NOWHERE;
/**
 * What is in each pane.
 * @type {Record<string, { key: string, deck: Deck<any, any>, painter: Painter } | undefined>}
 */
const panes = {};
/** Drawing waits for data, so requests take turns. */
let drawn = Promise.resolve();

/** @type {Map<number, Promise<any[]>>} */
const chunks = new Map();

/** @param {[chunk: number, index: number]} place */
async function load([chunk, index]) {
  if (!chunks.has(chunk)) {
    const text = atob(document.querySelectorAll(".chunk")[chunk].textContent ?? "");
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    const inflater = new /** @type {any} */ (globalThis).DecompressionStream("deflate");
    chunks.set(chunk, new Response(new Response(bytes).body?.pipeThrough(inflater)).json());
  }
  return (await chunks.get(chunk))?.[index];
}

/**
 * The index of the source's line that holds an offset.
 * @param {number} offset
 */
function lineOf(offset) {
  let [low, high] = [0, source.rows.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    [low, high] = source.rows[middle].at[0] <= offset ? [middle, high] : [low, middle - 1];
  }
  return low;
}

/** @param {At} at */
function placeName(at) {
  return at[1] ? `Line ${source.rows[lineOf(at[0])].gutter}: ` : "";
}

/** @param {number} offset */
function lineAround(offset) {
  return source.rows[lineOf(offset)].at;
}

/**
 * Selects a part of the source. The pane that asks does not scroll.
 * @param {At} at
 * @param {Element} from
 */
function pick(at, from) {
  selection = at;
  const [first, last] = [lineOf(at[0]), lineOf(Math.max(at[0], at[1] - 1))];
  source.mark(
    at[1] ? indexes(last - first + 1).map((offset) => first + offset) : [],
    from !== source.body,
  );
  if (from !== source.body) source.body.scrollLeft = 0;
  revealSideways();
  const found = Object.entries(panes).map(([id, pane]) =>
    from.id !== "stepper" || id === "other"
      ? pane?.painter.select?.(at, !byId(id).contains(from))
      : true,
  );
  // A line of another function leads to that function.
  const owner = page.owners[first] ?? state.function;
  const isFunctionView = [state.view, state.beside].some(
    (view) => page.views[view]?.places.length > 1,
  );
  if (
    from === source.body &&
    owner !== state.function &&
    (!isFunctionView || found.includes(false))
  )
    go({ function: owner });
}

/** Brings a selected word of a long line into sight. Only that line moves, so the others stay legible. */
function revealSideways() {
  const { body } = source;
  body.style.removeProperty("--shift");
  const word = /** @type {HTMLElement | null} */ (body.querySelector(".selected"));
  const end = word ? word.offsetLeft + Math.min(word.offsetWidth, 80) - body.scrollLeft : 0;
  if (end > body.clientWidth)
    body.style.setProperty("--shift", `${end + 48 - body.clientWidth}px`);
}

/** @param {Partial<typeof state>} change */
function go(change) {
  const sharesDeck =
    page.views[change.view ?? state.view].places[0].join() ===
    page.views[state.view].places[0].join();
  const movesOn =
    (change.function ?? state.function) !== state.function &&
    page.views[state.view].places.length > 1;
  Object.assign(state, sharesDeck && !movesOn ? {} : { step: 0 }, change);
  drawn = drawn.then(() => draw("step" in change)).catch(reportError);
}

/**
 * Puts a view in a pane, unless it is there; tells whether it is new.
 * @param {string} id
 * @param {View | undefined} view
 */
async function mount(id, view) {
  const place = view?.places[state.function] ?? view?.places[0];
  const [pane, key] = [byId(id), `${view?.key} ${place}`];
  if (panes[id]?.key === key) return false;
  const deck = place && (await load(place));
  pane.replaceChildren();
  panes[id] = undefined;
  if (!view) return true;
  if (id === "figure") showFrame(deck);
  if (deck.figure === null) pane.append(html("p", { class: "notice" }, prose(deck.steps[0].text)));
  panes[id] = { key, deck, painter: deck.figure === null ? {} : PAINTERS[view.kind](pane, deck) };
  return true;
}

/**
 * The list of steps and the controls, which take room from the figure.
 * @param {Deck<any, any>} deck
 */
function showFrame({ figure, steps }) {
  byId("stepper").hidden = byId("steps").hidden = figure === null || !steps.length;
  stepList.show(
    steps.map(({ title, at }, index) => ({ text: title, at, gutter: String(index + 1) })),
  );
}

/** @param {boolean} isStepping Whether the step, rather than the selection, decides what is shown. */
async function draw(isStepping) {
  const view = page.views[state.view];
  byId("other").hidden = state.beside < 0;
  const [isNew, isOtherNew] = [
    await mount("figure", view),
    await mount("other", page.views[state.beside]),
  ];
  const { figure, other } = panes;
  // The code of a whole program opens at the function.
  const isWhole = [view, page.views[state.beside]].some((it) => ["jasmin", "c"].includes(it?.kind));
  if (isWhole && !selection[1] && page.functions.length)
    selection = page.functions[state.function][1];
  const steps = figure?.deck.figure === null ? [] : (figure?.deck.steps ?? []);
  state.step = Math.max(0, Math.min(state.step, steps.length - 1));
  const step = steps[state.step];
  if (isOtherNew && other?.painter.step) other.painter.step(other.deck.steps.length - 1);
  if (step) {
    const idle = view.kind === "passes" || view.kind === "flow" ? step.mark.idle : [];
    byId("caption").replaceChildren(
      html("b", {}, step.title),
      ...prose(step.text),
      idle.length
        ? html("small", {}, `These ran before it and changed nothing: ${idle.join(", ")}`)
        : "",
    );
    byId("count").replaceChildren(`${state.step + 1} / ${steps.length}`);
    Object.assign(byId("slider"), { max: steps.length, value: state.step + 1 });
    stepList.mark([state.step], true);
    figure?.painter.step?.(state.step);
  }
  const follows =
    step &&
    (step.at[1] || view.kind === "color") &&
    (isStepping || !selection[1] || ["links", "messages"].includes(view.kind));
  if (follows) pick(step.at, byId("stepper"));
  else if (isNew || view.kind === "passes")
    figure?.painter.select?.(selection, !isStepping || !step);
  if (isOtherNew) other?.painter.select?.(selection, true);
  showState(step !== undefined);
}

/** @param {boolean} hasSteps */
function showState(hasSteps) {
  [...byId("views").children].forEach((tab, index) =>
    tab.setAttribute("aria-selected", String(index === state.view)),
  );
  Object.assign(byId("function"), { value: state.function });
  Object.assign(byId("beside"), { value: state.beside });
  const link = new URLSearchParams({ view: page.views[state.view].key });
  if (page.functions.length) link.set("function", page.functions[state.function][0]);
  if (hasSteps) link.set("step", String(state.step + 1));
  if (state.beside >= 0) link.set("beside", page.views[state.beside].key);
  // A browser refuses to change the address too often, as when a key is held down.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", "#" + link), 150);
}
let addressTimer = 0;

function followAddress() {
  const link = new URLSearchParams(location.hash.slice(1));
  const [view, beside] = ["view", "beside"].map((name) =>
    page.views.findIndex(({ key }) => key === link.get(name)),
  );
  const named = page.functions.findIndex(([name]) => name === link.get("function"));
  const step = Math.trunc(Number(link.get("step"))) || 1;
  go({
    view: view < 0 ? page.first_view : view,
    beside: NARROW.includes(page.views[beside]?.kind) ? beside : -1,
    function: named < 0 ? page.first_function : named,
    step: step - 1,
  });
  source.reveal(page.functions.length ? [lineOf(page.functions[state.function][1][0])] : []);
}

/** @param {number} index */
function chooseFunction(index) {
  if (!page.functions[index]) return;
  pick(page.functions[index][1], byId("function"));
  go({ function: index });
}

/** For a change of size, which every drawing must follow. */
function redraw() {
  for (const pane of Object.values(panes)) if (pane) pane.key = "";
  [source, stepList].forEach((listing) => listing.draw());
  go({});
}

/** @param {number} factor */
function zoom(factor) {
  const size = parseFloat(getComputedStyle(document.documentElement).fontSize) * factor;
  document.documentElement.style.fontSize = `${Math.max(9, Math.min(40, size))}px`;
  redraw();
}

function showSource() {
  const keywords = new Set(page.keywords);
  let start = 0;
  const rows = page.source
    .replace(/\n$/, "")
    .split("\n")
    .map((text, line) => {
      const [name, first] = page.files.filter(([, first]) => first <= line).at(-1) ?? ["", 0];
      start += text.length + 1;
      /** @type {At} */
      const at = [start - text.length - 1, start - 1];
      return {
        text: text.replace(/\r$/, ""),
        at,
        gutter: String(line - first + 1),
        aside: line === first && page.files.length > 1 ? name : undefined,
      };
    });
  const paint = (/** @type {Row} */ row) =>
    colour(row.text, page.comment, (word) => keywords.has(word)).map(([offset, text, kind]) => {
      const [from, to] = [row.at[0] + offset, row.at[0] + offset + text.length];
      return html(
        "span",
        {
          class: classes({ [kind]: kind, selected: selection[0] < to && from < selection[1] }),
          "data-at": text.trim() && `${from},${to}`,
        },
        text,
      );
    });
  source = new Listing(panel(byId("source"), "Source"), paint, (row, _, event) => {
    const word = /** @type {HTMLElement | undefined} */ (event?.target)?.dataset.at;
    pick(word ? /** @type {At} */ (word.split(",").map(Number)) : row.at, source.body);
  }).show(rows);
}

function connectControls() {
  const { documentElement: root } = document;
  const turn = (/** @type {number} */ by) =>
    go({ view: (state.view + by + page.views.length) % page.views.length });
  const move = (/** @type {number} */ by) =>
    panes.figure?.painter.move ? panes.figure.painter.move(by) : go({ step: state.step + by });
  /**
   * Each with its button and its keys.
   * @type {[button: string, keys: string[], action: () => void][]}
   */
  const actions = [
    ["back", ["ArrowLeft", "PageUp"], () => go({ step: state.step - 1 })],
    ["forward", ["ArrowRight", "PageDown"], () => go({ step: state.step + 1 })],
    ["", ["Home"], () => go({ step: 0 })],
    ["", ["End"], () => go({ step: Infinity })],
    ["", ["ArrowUp"], () => move(-1)],
    ["", ["ArrowDown"], () => move(1)],
    ["", ["["], () => turn(-1)],
    ["", ["]"], () => turn(1)],
    ["", [","], () => chooseFunction(state.function - 1)],
    ["", ["."], () => chooseFunction(state.function + 1)],
    ["smaller", ["-"], () => zoom(1 / 1.12)],
    ["larger", ["+", "="], () => zoom(1.12)],
    ["toggle-side", ["s"], () => (byId("side").toggleAttribute("hidden"), redraw())],
    ["theme", ["t"], () => root.classList.toggle("dark")],
    ["help", ["?"], () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal()],
  ];
  for (const [button, , action] of actions)
    if (button) byId(button).addEventListener("click", action);
  addEventListener("keydown", (event) => {
    const action = actions.find(([, keys]) => keys.includes(event.key))?.[2];
    const isTaken = event.target instanceof HTMLSelectElement || byId("keys").hasAttribute("open");
    if (!action || isTaken || event.metaKey || event.ctrlKey !== event.altKey) return;
    event.preventDefault();
    action();
  });
  /**
   * @param {string} id
   * @param {(value: number) => void} act
   */
  const onInput = (id, act) =>
    byId(id).addEventListener("input", () =>
      act(Number(/** @type {HTMLInputElement} */ (byId(id)).value)),
    );
  onInput("slider", (step) => go({ step: step - 1 }));
  onInput("function", (index) => (chooseFunction(index), byId("function").blur()));
  onInput("beside", (beside) => ((state.beside = beside), redraw(), byId("beside").blur()));
  addEventListener("hashchange", followAddress);
  addEventListener("resize", redraw);
}

async function start() {
  document.documentElement.classList.toggle(
    "dark",
    matchMedia("(prefers-color-scheme: dark)").matches,
  );
  page = await load([0, 0]);
  // An exercise is small, and likely on a projector.
  document.documentElement.classList.toggle("exercise", page.views.length === 1);
  document.title = `${page.title} · lectern`;
  byId("title").append(page.title);
  byId("subtitle").append(page.subtitle);
  fill(
    byId("views"),
    { hidden: page.views.length < 2 },
    page.views.map(({ title }, view) =>
      html("button", { role: "tab", click: () => go({ view }) }, title),
    ),
  );
  fill(
    byId("function"),
    {},
    page.functions.map(([name], value) => html("option", { value }, name)),
  );
  const narrow = page.views.map(
    ({ title, kind }, value) =>
      NARROW.includes(kind) && html("option", { value }, kind === "passes" ? "Final IR" : title),
  );
  fill(byId("beside"), {}, [html("option", { value: -1 }, "nothing"), narrow]);
  byId("function").parentElement?.toggleAttribute("hidden", !page.functions.length);
  byId("beside").parentElement?.toggleAttribute("hidden", !narrow.some(Boolean));
  showSource();
  stepList = new Listing(
    panel(byId("steps"), "Steps"),
    (row) => [row.text],
    (_, step) => go({ step }),
  );
  connectControls();
  followAddress();
}

const started = start();
