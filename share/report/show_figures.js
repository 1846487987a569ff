// The figures, charts and tables that pipelines declare.

const FIGURE_LINES = 4;
const MOST_NAMED_BARS = 40;
const MOST_SERIES = 30;
const DAY = 86400000;

function resultGrid({ columns, rows }, titleOf = words, textOf = cellText) {
  const cell = (column, index) => (row) =>
    row[index] === null ? element("span.null", "NULL") : textOf(row[index], column);
  return grid(
    columns.map((column, at) => [
      titleOf(column.name),
      cell(column, at),
      isNumber(column) && "number",
    ]),
    rows,
  );
}

// The last column is the figure, and any before it label it.
function figureCard(item) {
  const line = (row) => {
    const texts = row.map((text, index) => cellText(text, item.columns[index]));
    const value = element("strong", texts.pop());
    return element("p.amount", value, " ", element("span", [...texts, item.unit].join(" ").trim()));
  };
  const [first, rest] = [item.rows.slice(0, FIGURE_LINES), item.rows.slice(FIGURE_LINES)];
  return element(
    "div.card.figure",
    element("h3", item.title),
    item.error ? errorBox(item.error) : first.length ? first.map(line) : nothing("No rows"),
    rest.length > 0 && disclosure(`${count(rest.length)} more`, () => rest.map(line)),
    item.description && element("p.note", item.description),
    disclosure("Query", () => element("pre", item.sql)),
  );
}

// Dates and numbers keep their distances along a line.
function spacing(item, column, labels) {
  if (item.type !== "line" || labels.length < 2) return {};
  const place = {
    date: [(text) => Date.parse(text) / DAY, (day) => moment(day * DAY * 1000 || 1).slice(0, 10)],
    timestamp: [
      (text) => Date.parse(`${text.replace(" ", "T")}Z`),
      (milliseconds) => moment(milliseconds * 1000).slice(0, 16),
    ],
  }[column.type];
  const [toPlace, placeText] = place ?? [(text) => (isNumber(column) ? Number(text) : NaN), String];
  const places = labels.map(toPlace);
  return places.every(Number.isFinite) ? { places, placeText } : {};
}

function resultChart(item, rows) {
  const [axis, ...drawn] = [...item.columns.keys()].filter(
    (index) => index !== item.per && index !== item.series,
  );
  const groups = d3.group(rows, (row) => row[item.series]);
  if (groups.size * drawn.length > MOST_SERIES) return nothing("Too many series to draw.");
  // A label that a series repeats gets a place of its own, so that no row hides another.
  const repeats = new Map();
  const slotOf = new Map();
  for (const row of rows) {
    const key = JSON.stringify([row[item.series], row[axis]]);
    repeats.set(key, (repeats.get(key) ?? 0) + 1);
    slotOf.set(row, JSON.stringify([row[axis], repeats.get(key)]));
  }
  let slots = [...new Set(slotOf.values())];
  const labelOf = (slot) => JSON.parse(slot)[0] ?? "NULL";
  const column = item.columns[axis];
  const { places } = spacing(item, column, slots.map(labelOf));
  if (places) slots = d3.sort(slots.keys(), (at) => places[at]).map((at) => slots[at]);
  const labels = slots.map(labelOf);
  const series = [...groups].flatMap(([name, members]) => {
    const bySlot = new Map(members.map((row) => [slotOf.get(row), row]));
    return drawn.map((index) => {
      const cells = slots.map((slot) => bySlot.get(slot)?.[index] ?? null);
      const { format } = item.columns[index];
      const textOf = (text) => (format ? formatted(text, format) : grouped(text));
      const names = item.series == null ? [] : [name ?? "NULL"];
      if (!names.length || drawn.length > 1) names.push(words(item.columns[index].name));
      return {
        label: names.join(" · "),
        values: cells.map((text) => (text === null ? null : Number(text))),
        texts: cells.map((text) => text && `${textOf(text)} ${item.unit}`.trim()),
      };
    });
  });
  const horizontal =
    item.type !== "line" &&
    column.type === "string" &&
    labels.length <= MOST_NAMED_BARS &&
    !labels.every((label) => /^\d/.test(label));
  const { title, type } = item;
  const arePercents = drawn.every((index) => item.columns[index].format?.includes("%"));
  const tick = arePercents ? (value) => `${compact.format(100 * value)}%` : undefined;
  const along = spacing(item, column, labels);
  return seriesChart({ title, type, labels, series, horizontal, tick, ...along });
}

function chartCard(item) {
  const note = [item.description, item.unit && `in ${item.unit}`].filter(Boolean).join(", ");
  const query = () => element("pre", item.sql);
  if (!item.rows.length) {
    const why = item.error ? errorBox(item.error) : nothing("No rows");
    return card(item.title, note, why, disclosure("Query", query));
  }
  if (item.type === "table") {
    return wide(card(item.title, note, resultGrid(item), disclosure("Query", query)));
  }
  const parts = d3.groups(item.rows, (row) => row[item.per]);
  const holder = element("div");
  const exact = element("div");
  const show = (index) => {
    const [, rows] = parts[index];
    fill(holder, resultChart(item, rows));
    fill(exact, resultGrid({ ...item, rows }));
  };
  show(0);
  const names = parts.map(([name]) => name ?? "NULL");
  const choice = item.per != null && chooser(words(item.columns[item.per].name), names, show);
  return element(
    "div.card",
    element(
      "div.heading",
      element("div", element("h3", item.title), element("p.note", note)),
      choice,
    ),
    holder,
    disclosure("Exact figures and query", () => [exact, query()]),
  );
}

function showFigures(section) {
  const declaring = lake.pipelines.filter((pipeline) => pipeline.items.length);
  for (const { columns = [], formats = {} } of declaring.flatMap((pipeline) => pipeline.items)) {
    for (const column of columns) {
      if (Object.hasOwn(formats, column.name)) column.format = formats[column.name];
    }
  }
  const parts = declaring.map(({ name, items }) => [
    heading(declaring.length > 1 ? `Figures of ${name}` : "Figures"),
    element("div.figures", items.filter((item) => item.type === "figure").map(figureCard)),
    element("div.cards", items.filter((item) => item.type !== "figure").map(chartCard)),
  ]);
  const none = "No published run declares figures or charts. A pipeline lists them under report.";
  fill(section, parts.length ? parts : [heading("Figures"), nothing(none)]);
}
