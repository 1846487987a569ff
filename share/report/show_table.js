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

function stageItem(stage) {
  const [[name, options]] = Object.entries(stage);
  const given = Object.entries(options).filter(([, value]) => value !== null);
  const pairs = given.map(([key, value]) => [key, element("pre", optionText(value))]);
  return element("li", element("b", name), facts(pairs));
}

function tableParts(table) {
  const links = (tables) => listed(tables.map(({ name }) => tableLink(name)));
  const quarantine = findTable(table.quarantine);
  const versions = versionsOf(table.name);
  const stored = table.version != null;
  const columns = [
    ["Column", (column) => element("code", column.name)],
    ["Type", (column) => column.type, "short"],
    ["NULL", (column) => percent(column.nulls, table.rows), "number"],
    ["Comes from", (column) => (column.sources ?? []).map(sourceLine), "short"],
  ];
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
      ["Rows", stored ? count(table.rows) : "Never published"],
      ["Version", table.version],
      ["Size", stored ? size(table.bytes) : null],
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
    ]),
    stored && [element("h3", "Columns"), grid(columns, table.columns, Infinity)],
    table.stages && [element("h3", "Stages"), element("ol.stages", table.stages.map(stageItem))],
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
