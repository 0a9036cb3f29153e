// The colours of a program's text.
import * as cm from "./codemirror.js";

const KEYWORD = /^(?:if|elif|else|end|for each|update each|while|try|on error|def|return|break|continue|halt|import|input|output|trigger)\b/i;
const LIKE = /^(?:not\s+)?like(?=\s+["“'‘$(])/i; // before a word, it is English

const language = cm.StreamLanguage.define({
  startState: () => ({ closer: null }),
  token(stream, state) {
    if (state.closer) {
      if (stream.match(/^\$(?:\{[^}]*\}|\p{L}[\p{L}\d_]*(?:\.\p{L}+)*)/u)) return "variableName";
      if (stream.match(state.closer)) state.closer = null;
      else if (!stream.match(/^\\./)) stream.next();
      return "string";
    }
    if (stream.eatSpace()) return null;
    const opening = !stream.string.slice(0, stream.pos).trim();
    const quote = stream.match(/^(?:"""|"|“)/);
    if (quote) state.closer = quote[0] === "“" ? /^[”"]/ : quote[0];
    if (quote || stream.match(/^'[^']*'/)) return "string";
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^\$\p{L}[\p{L}\d_.]*/u)) return "variableName";
    if (stream.match(/^%\p{L}[\p{L}\d_.-]*/u)) return "typeName";
    if (stream.match(/^\d+(?:\.\d+)?\b/)) return "number";
    if (stream.match(/^infer\b/i)) return "strong";
    if (opening && stream.match(KEYWORD)) return "keyword";
    if (stream.match(LIKE)) return "keyword";
    if (!stream.match(/^[\p{L}\d_][\p{L}\d_'’#/.-]*/u)) stream.next();
    return null;
  },
});

const colours = cm.HighlightStyle.define(
  ["string", "comment", "variableName", "typeName", "number", "strong", "keyword"].map((name) => ({ tag: cm.tags[name], class: `t-${name}` })),
);

export const highlighting = [language, cm.syntaxHighlighting(colours)];
