// Fills the page in. The scripts of this folder are joined in the order of their names.

function showHeader(header) {
  const names = [
    ...lake.pipelines.map(({ name }) => name),
    ...latestRuns.map((run) => run.pipeline),
  ];
  const title = [...new Set(names)].join(", ") || "Lake";
  const report = lake.role ? `Ingot report for ${lake.role}` : "Ingot report";
  const kind = lake.clone ? `${report} on a clone` : report;
  const [last] = lake.runs;
  const changed = new Set(changesByHand.map((change) => fold(change.table)));
  const changedText = `${counted(changed.size, "table")} changed by hand`;
  const predate = changesByHand[0]?.commit > last?.commit && ", before the changes";
  document.title = `${title} · ${kind}`;
  fill(
    header,
    element("div", element("p.brand", kind), element("h1", title)),
    facts([
      ["Last run", last && [badge(runStatus(last)), ` ${moment(last.started)} UTC`]],
      ["Checks", last?.checks.length ? [checksText(last.checks), predate] : null],
      ["Not yet judged", changed.size ? badge({ ...STATUSES.byHand, label: changedText }) : null],
      [
        "Tables",
        `${lake.tables.filter((table) => !isQuarantine(table)).length} in ${counted(layers.length, "layer")}`,
      ],
      ["Records", lake.with_rows ? "Included" : "Left out"],
      ["Written", `${moment(lake.written)} UTC`],
    ]),
    lake.head &&
      element(
        "p.seal",
        `The lake at commit ${lake.head.commit}, hash `,
        element("code", lake.head.hash),
      ),
  );
}

function changesAlert() {
  const how = (change) =>
    change.kind === "restore" ? `restored to commit ${change.restored_commit}` : change.operation;
  const columns = [
    ["Table", (change) => tableLink(change.table)],
    ["Change", how],
    ["Time (UTC)", (change) => moment(change.time), "short"],
    ["User", (change) => change.user],
    ["Commit", (change) => change.commit, "number"],
    ...["inserted", "updated", "deleted"].map((key) => countColumn(words(key), key)),
  ];
  return element(
    "div.alert.warn.changes",
    element("b", "Tables were changed by hand."),
    " The checks predate these changes, or are pending, and have not judged them.",
    grid(columns, changesByHand, 5),
  );
}

function showAlerts(holder) {
  const failure = (run) =>
    element(
      "div.alert.bad",
      element("b", `The last run of ${run.pipeline} failed.`),
      " It published nothing: the figures and tables below are those from before it.",
      run.error && errorBox(run.error),
    );
  const published = lake.runs.filter((run) => run.status === "SUCCESS");
  const latest = d3.groups(published, (run) => run.pipeline).map(([, [run]]) => run);
  const pending = (run) => {
    const names = run.checks.filter(({ status }) => status === "PENDING").map(({ name }) => name);
    return (
      names.length > 0 &&
      element(
        "div.alert.warn",
        element("b", `${run.pipeline} has ${counted(names.length, "pending check")}.`),
        ` Tables have changed and were not judged by: ${names.join(", ")}.`,
      )
    );
  };
  const warnings = (run) =>
    run.tables.some((entry) => entry.warnings.length) &&
    element(
      "div.alert.warn",
      element("b", `The last published run of ${run.pipeline} has warnings.`),
      warningLines(run),
    );
  fill(
    holder,
    lake.clone &&
      element(
        "div.alert.warn.clone",
        element("b", "This lake is a clone."),
        " Its tables may differ from those of the lake that it was made from.",
      ),
    lake.with_rows &&
      element("div.alert.warn", "This page holds raw records, which may be personal."),
    latestRuns.filter((run) => runStatus(run) === STATUSES.failed).map(failure),
    changesByHand.length > 0 && changesAlert(),
    latest.map(pending),
    latest.map(warnings),
  );
}

addEventListener("beforeprint", () =>
  document.querySelectorAll(".more").forEach((more) => more.click()),
);
showHeader(document.querySelector("header"));
showAlerts(document.getElementById("alerts"));
showFigures(document.getElementById("figures"));
showGraph(document.getElementById("tables"));
if (lake.role) {
  const ofRuns = '#quality, #runs, [href="#quality"], [href="#runs"]';
  document.querySelectorAll(ofRuns).forEach((part) => part.remove());
} else {
  showQuality(document.getElementById("quality"));
  showRuns(document.getElementById("runs"));
}
