// One table's details, in a panel over the page.

function tableLink(name, label = name) {
  const table = findTable(name);
  return table ? button("link", () => openTable(table), label) : label;
}

function listed(items) {
  return items.length ? items.map((item, index) => [index ? ", " : "", item]) : null;
}

// A source is layer.table.column, or stage.column where it comes from outside the lake.
function sourceLine(source) {
  const table = source.split(".", 2).join(".");
  return element("div", findTable(table) ? [tableLink(table), source.slice(table.length)] : source);
}

function optionText(value) {
  if (value === null || typeof value !== "object") return String(value).trimEnd();
  if (Array.isArray(value)) return value.map(optionText).join(", ");
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${optionText(item)}`)
    .join("\n");
}

// The table's query has a part of its own.
function stageItem(stage, sql) {
  const [[name, options]] = Object.entries(stage);
  const given = Object.entries(options).filter(([, value]) => value !== null && value !== sql);
  const pairs = given.map(([key, value]) => [key, element("pre", optionText(value))]);
  return element("li", element("b", name), facts(pairs));
}

// A test is a check, and has the result of the last published run.
function testsCell(table, column) {
  const results = ["not_null", "unique", "values", "references"]
    .map((test) => lastChecks.get(fold(`${table.name}.${column.name} ${test}`))?.status)
    .filter(Boolean);
  const worst = Object.keys(CHECK_STATUSES).find((status) => results.includes(status));
  return column.tests && [element("code", column.tests), " ", worst && badge(CHECK_STATUSES[worst])];
}

function columnsGrid(table) {
  const any = (key) => table.columns.some((column) => column[key] != null);
  const name = (column) => [
    element("code", column.name),
    column.description && element("div.note", column.description),
  ];
  const columns = [
    ["Column", name],
    ["Type", (column) => column.type, "short"],
    any("nulls") && ["NULL", (column) => percent(column.nulls, table.rows), "number"],
    any("tests") && ["Tests", (column) => testsCell(table, column), "long"],
    ["Comes from", (column) => (column.sources ?? []).map(sourceLine), "long"],
  ];
  return grid(columns.filter(Boolean), table.columns, Infinity);
}

function rejectionsPart(table) {
  const rejections = rejectionsOf(table);
  const columns = [
    ["Rule", ([rule]) => element("code", rule)],
    ["Rows in quarantine", ([, rows]) => count(rows), "number"],
  ];
  return rejections.length > 0 && [element("h3", "Rejections by rule"), grid(columns, rejections)];
}

function tableParts(table) {
  const links = (tables) => listed(tables.map(({ name }) => tableLink(name)));
  const quarantine = findTable(table.quarantine);
  const versions = versionsOf(table.name);
  const stored = table.version != null;
  const without = statusOf(table) === STATUSES.byHand ? "Dropped" : "Never published";
  const neighbours = () => {
    document.querySelector("dialog").close();
    showNeighbours(table);
  };
  const stages = table.stages?.map((stage) => stageItem(stage, table.sql));
  const changes = [
    ["Version", (version) => count(version.version), "number"],
    ["Time (UTC)", (version) => moment(version.time), "short"],
    ["Commit", (version) => version.commit, "number"],
    ["Operation", (version) => version.operation],
    ["User", (version) => version.user],
    ...["inserted", "updated", "deleted", "rows"].map((key) => countColumn(words(key), key)),
  ];
  const asItIs = (text) => text;
  return [
    element("p", isQuarantine(table) ? "Rejected records, as they were read" : table.description),
    table.error && errorBox(table.error),
    facts([
      ["Rows", stored ? count(table.rows) : table.isView ? "None are stored" : without],
      ["Version", table.version],
      ["Size", stored && !lake.role ? size(table.bytes) : null],
      ["Grain", table.grain?.join(", ")],
      ["Written by", table.load_type],
      ["Pipeline", table.pipeline],
      ["Corrected by a statement", table.corrected ? "yes" : null],
    ]),
    facts([
      ["Reads", links(inputsOf(table))],
      ["Read by", links(readersOf(table))],
      [
        "Quarantine",
        quarantine && [tableLink(quarantine.name), `, ${counted(quarantine.rows, "row")}`],
      ],
      ["In the graph", isQuarantine(table) ? null : button("link", neighbours, "Show its neighbours")],
    ]),
    table.columns.length > 0 && [element("h3", "Columns"), columnsGrid(table)],
    rejectionsPart(table),
    table.sql && [element("h3", "SQL"), element("pre.sql", table.sql.trimEnd())],
    stages && [element("h3", "Stages"), element("ol.stages", stages)],
    stored && [element("h3", "Versions"), versions.length > 0 && grid(changes, versions)],
    versions.length < table.version &&
      element("p.note", `Versions before commit ${lake.first_commit} are listed by ingot history.`),
    table.sample && [element("h3", "First records"), resultGrid(table.sample, asItIs, asItIs)],
  ];
}

function openTable(table) {
  const dialog = document.querySelector("dialog");
  const close = button("close", () => dialog.close(), "Close");
  const title = element(
    "div.heading",
    element("h2", table.name, " ", badge(statusOf(table))),
    close,
  );
  fill(dialog, element("div", title, tableParts(table)));
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}
