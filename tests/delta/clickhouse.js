// Runs each line of its input in ClickHouse, and answers with a line of JSON: null, or the error.
const { query } = require("chdb");

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (sql) => {
    try {
      query(sql);
      console.log("null");
    } catch (error) {
      console.log(JSON.stringify(String(error)));
    }
  });
