// The page's state. Each fact has one owner, and nothing is copied from one owner to another.
//
//   page          which program is shown, the folder's list, and the last thing that failed
//   ├─ programs   a Program for each file opened in this tab. It lasts while others are shown
//   │   ├─ editor     its text, undo history, cursor and scroll                      editor.js
//   │   ├─ draft      how that text stands to the file, and edits not yet saved      draft.js
//   │   ├─ readings   what the server made of that text                              readings.js
//   │   ├─ preview    what each line does to the user's data                         preview.js
//   │   ├─ triggers   their next and last runs, and whether a watcher is running     triggers.js
//   │   └─ choices    its inputs and "Reuse answers", which outlast a reload         choices.js
//   ├─ start      the Start that waits: one program, with its text and inputs as     starting.js
//   │             they were when Run was pressed
//   └─ run        the server's current Run: status, output, question and results     run.js
//
// Rules:
// - An action is given its Program or Run when it begins. After an `await` it never asks which one is shown.
// - A request names what it is meant for (a version, a run, a question), so the server can refuse a stale one.
// - Whoever changes the state calls `changed`. Views draw from the state alone, and may be called at any time.
//
// To add a panel, put its state on Program or Run, and pass its drawing function to `onChange` in main.js.
import { Choices } from "./choices.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { Preview } from "./preview.js";
import { Readings } from "./readings.js";
import { Triggers } from "./triggers.js";

export const page = {
  listing: null, // what api/files last said
  programs: new Map(),
  shown: null,
  start: null,
  run: null,
  notice: "", // what the server is busy with, or that it does not answer
  failure: null, // the Error of the last action, until the next one
};

const views = [];
let due = false;

export const onChange = (...draws) => views.push(...draws);

export function changed() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    for (const draw of views) draw(page);
  });
}

export class Program {
  editedAt = 0;

  // `file` is what api/file gave. `noteActions` are those of the buttons beside its lines.
  constructor(path, file, noteActions) {
    this.path = path;
    this.choices = new Choices(page.listing.place, path);
    this.editor = new Editor(file.text ?? "", this.choices.cursor, {
      edited: () => this.edited(),
      moved: (cursor) => (this.choices.set({ cursor }), changed()),
      choose: (row, exact) => noteActions.choose(this, row, exact),
      tryInfer: (row) => this.preview.tryInfer(row),
      words: () => ({ columns: this.preview.columns(), files: page.listing.data }),
      accept: (row) => noteActions.accept(this, row),
      correct: (row) => noteActions.correct(this, row),
    });
    this.draft = new Draft(path, file, this.editor, changed);
    this.readings = new Readings(path, this.editor, changed);
    this.preview = new Preview(this, changed);
    this.triggers = new Triggers(path, changed);
  }

  edited() {
    this.editedAt = performance.now();
    page.failure = null;
    this.draft.edited();
    this.readings.edited();
  }

  // Puts the readings and their outcomes beside the lines, once those are of the editor's text.
  annotate() {
    const { found, text } = this.readings;
    if (found && text === this.editor.text) this.editor.annotate(found, found.problems.filter((each) => each.file === this.path), this.preview);
  }
}
