// The look of a PDF report. pdf.py gives its blocks as JSON.
#let report = json(bytes(sys.inputs.report))
#let (ink, rule, shade) = (rgb("1f3a5f"), 0.5pt + rgb("d5dbe1"), rgb("e8eef5"))
#let sizes = (20pt, 15pt, 12pt, 11pt, 11pt, 11pt)

#set document(title: report.title)
#set page(paper: "a4", flipped: report.sideways, margin: 2cm, numbering: "1")
#set text(font: ("Arial", "Liberation Sans", "DejaVu Sans"), size: 10.5pt, hyphenate: false, ligatures: false)
#set par(spacing: 1.3em)
#show heading: it => block(above: 18pt, below: 11pt, sticky: true, text(ink, sizes.at(it.level - 1), it.body))

// A word that is wider than its line would run off the page, so a long one may break anywhere.
#let long-words = (21, 60).map(n => regex("[^\\s\\p{Arabic}\\p{Hebrew}\\p{Han}\\p{Thai}]{" + str(n) + ",}|[\\p{Lu}\\d]{" + str(n - 4) + ",}"))
#let words(it, in-cell) = {
  let it = it.replace("\t", "    ")
  let at = 0
  for long in it.matches(long-words.at(if in-cell { 0 } else { 1 })) {
    it.slice(at, long.start)
    long.text.clusters().chunks(5).map(some => text(some.join())).join(box())
    at = long.end
  }
  it.slice(at)
}
#let code(it) = text(font: ("Courier New", "DejaVu Sans Mono"), size: 0.9em, it)

#let rows-of(it, shown) = {
  let cells(row, at) = row.enumerate().map(((column, cell)) => {
    let names = if it.headed { at == 0 } else { column == 0 }
    let body = text(weight: if names { "bold" } else { "regular" }, shown(cell, in-cell: true))
    table.cell(fill: if names { shade }, breakable: at in it.long, body)
  })
  let (first, ..rest) = it.rows.enumerate().map(((at, row)) => cells(row, at))
  set text(size: 9.5pt * it.scale)
  table(
    columns: it.widths.map(share => share * 100%),
    align: it.sides.map(side => (left: left, center: center, right: right).at(side)),
    stroke: (_, _) => (bottom: rule),
    inset: (x: 5pt * it.scale, y: 5pt),
    ..if it.headed { (table.header(..first, repeat: 0 not in it.long),) } else { first },
    ..rest.flatten(),
  )
}

#let shown(it, in-cell: false) = {
  if type(it) == str { return words(it, in-cell) }
  if type(it) == array { return it.map(shown.with(in-cell: in-cell)).join(default: []) }
  if it.kind == "table" { return rows-of(it, shown) }
  if it.kind == "picture" {
    let (across, down) = if report.sideways { (728, 440) } else { (481, 680) }
    let width = it.width * calc.min(1, across / it.width, down / it.height) * 1pt
    return align(center, image(read(it.file, encoding: none), width: width, alt: it.about))
  }
  if it.kind == "bullet_list" { return list(spacing: 0.8em, tight: false, ..it.inside.map(item => shown(item.inside))) }
  if it.kind == "ordered_list" {
    let items = it.inside.map(item => enum.item(item.number, shown(item.inside)))
    return enum(spacing: 0.8em, tight: false, numbering: "1" + it.mark, ..items)
  }
  let inside = shown(it.inside, in-cell: in-cell or it.kind == "heading")
  if it.kind == "paragraph" { par(inside) }
  else if it.kind == "heading" { heading(level: int(it.tag.last()), inside) }
  else if it.kind == "strong" { strong(inside) }
  else if it.kind == "em" { emph(inside) }
  else if it.kind == "s" { strike(inside) }
  else if it.kind == "link" { link(it.href, underline(text(rgb("1d5fa8"), inside))) }
  else if it.kind == "code_inline" { code(inside) }
  else if it.kind in ("fence", "code_block") { block(fill: rgb("f3f5f7"), inset: 8pt, width: 100%, code(inside)) }
  else if it.kind == "blockquote" { block(stroke: (left: 2pt + shade), inset: (left: 10pt, y: 2pt), inside) }
  else if it.kind == "hr" { line(length: 100%, stroke: rule) }
  else { panic("Markdown's " + it.kind + " has no form in a PDF") }
}

#shown(report.blocks.enumerate().map(((at, block)) => block + (file: "picture" + str(at))))
