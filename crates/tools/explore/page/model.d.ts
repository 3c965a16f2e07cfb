// The data that the Rust side writes. Each type has its twin there, which has the comments.

type At = [start: number, end: number];

interface Page {
  title: string;
  subtitle: string;
  source: string;
  files: [name: string, firstLine: number][];
  comment: string;
  keywords: string[];
  functions: [name: string, at: At][];
  owners: (number | null)[];
  first_function: number;
  first_view: number;
  views: View[];
}

interface View {
  key: string;
  title: string;
  kind: string;
  places: [chunk: number, index: number][];
}

interface Deck<Figure, Mark> {
  figure: Figure;
  steps: { title: string; text: string; at: At; mark: Mark }[];
}

interface Rows {
  text: string[];
  advances: number[];
  lengths: number[];
  aside: string[];
}

interface Stage {
  runs: [first: number, count: number][];
  notes: [text: string, at: At][];
  idle: string[];
  blocks: FlowBlock[] | null;
}

interface FlowBlock {
  successors: number[];
  dominator: number | null;
  in_loop: [header: number, depth: number] | null;
}

type LinkDeck = Deck<
  {
    functions: { name: string; parent: number | null; fields: string[] }[];
    before: Rows;
    after: Rows;
  },
  { function: number | null; before: number[]; after: number[] }
>;

interface TileTree {
  nodes: [text: string, at: At, parent: number | null, tile: number | null][];
  tiles: { rule: number; code: string; tried: [rule: number, size: number | null][] }[];
  order: number[];
}

type TileDeck = Deck<
  { rules: [name: string, pattern: string, cost: number][]; trees: TileTree[] },
  { tree: number; placed: number; tile: number | null }
>;

interface ColorNode {
  name: string;
  at: At;
  runs: [first: number, last: number][];
  lane: number;
  neighbours: number[] | null;
  precolor: number | null;
}

interface Round {
  code: Rows;
  nodes: ColorNode[];
  moves: [number, number][];
}

type ColorDeck = Deck<
  { registers: string[]; rounds: Round[] },
  [round: number, action: string, nodes: number[]]
>;

interface Region {
  nodes: {
    text: string;
    at: At;
    latency: number;
    duration: number;
    priority: number;
    follows: [node: number, kind: string][];
    emitted: string | null;
  }[];
  issues: { node: number; cycle: number; ready: [node: number, arrival: number][] }[];
}

interface ScheduleMark {
  region: number;
  has_priorities: boolean;
  issued: number;
  focus: number[];
}

// What the script's own parts pass to each other.

interface Row {
  text: string;
  at: At;
  aside?: string;
  /** A class for the style sheet. */
  kind?: string;
  gutter?: string;
}

/** A view of one deck, once it is in its pane. */
interface Painter {
  /** Shows a step. */
  step?(index: number): void;
  /** Shows the counterparts of a part of the source, and tells whether there are any. */
  select?(at: At, scroll: boolean): boolean;
  /** Selects the row so many below the one that is selected. */
  move?(by: number): void;
}

interface Box {
  width: number;
  height: number;
}

type Point = [x: number, y: number];

interface Placement extends Box {
  centres: Point[];
}
