// Runs the grammar in VS Code's own tokenizer.
const assert = require("node:assert");
const fs = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const grammar = (async () => {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")).buffer);
  const onigLib = Promise.resolve(oniguruma);
  const loadGrammar = async () => require("./syntaxes/strusky.tmLanguage.json");
  return new textmate.Registry({ onigLib, loadGrammar }).loadGrammar("source.strusky");
})();

// The pieces of a program whose innermost scope starts with `scope`.
async function marked(program, scope) {
  const found = [];
  let state = textmate.INITIAL;
  for (const line of program.split("\n")) {
    const { tokens, ruleStack } = (await grammar).tokenizeLine(line, state);
    found.push(...tokens.filter((each) => each.scopes.at(-1).startsWith(scope)).map((each) => line.slice(each.startIndex, each.endIndex)));
    state = ruleStack;
  }
  return found;
}

const INFER = "keyword.control.infer";
for (const [program, scope, expected] of [
  ['$a = infer "Why?"\nINFER whether it\'s late, and Infer why\n%print (infer $b)', INFER, ["infer", "INFER", "Infer", "infer"]],
  ['# infer\n%print "infer" \'infer\' “infer” $infer $row.infer inference\n$t = """\ninfer "x"\n"""', INFER, []],
  ['cut the 12" pipe\ninfer "a \\" b" then infer', INFER, ["infer", "infer"]],
  ['say “a “b” infer c” and “d" and infer\nsay "e” and infer', INFER, ["infer", "infer"]],
  ['$t = "one\ninfer"\ninfer $t', INFER, ["infer"]],
  ['%print "$größe.x ${row["a b"]} \\$no $5" \'$no\'', "variable", ["$größe.x", '${row["a b"]}']],
  ["%text.greet 5%\n%get-sum 1", "support.function", ["%text.greet", "%get-sum"]],
  ["  For each $a in $b:\nshow the end\nending\nend", "keyword.control", ["For each", "end"]],
  ["%fetch a.org/#top # why", "comment", ["# why"]],
]) {
  test(program, async () => assert.deepStrictEqual(await marked(program, scope), expected));
}
