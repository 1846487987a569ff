"""The JSON Schema takes the shipped pipelines and the stages' examples, and refuses mistakes."""
# modes: default

import json
import os
import subprocess
import unittest
from pathlib import Path

import jsonschema
import yaml

SOURCE = Path(os.environ["SOURCE"])


def ingot(*arguments):
    return json.loads(subprocess.check_output(["ingot", *arguments]))


SCHEMA = ingot("reference", "schema")


def mistakes(text):
    # As in Ingot, every scalar is text: `on` is no boolean.
    document = yaml.load(text, yaml.BaseLoader)
    return [error.message for error in jsonschema.Draft7Validator(SCHEMA).iter_errors(document)]


def table(stages):
    return "tables:\n a.b:\n  stages:\n" + "".join(f"   {line}\n" for line in stages.splitlines())


class SchemaTest(unittest.TestCase):
    def test_it_is_a_schema(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)

    def test_shipped_pipelines(self):
        files = sorted(SOURCE.glob("pipelines/*/*.yaml")) + sorted(
            SOURCE.glob("pipelines/*/layers/*.yaml")
        )
        self.assertTrue(files)
        for path in files:
            self.assertEqual(mistakes(path.read_text()), [], path)

    def test_every_stage_has_an_example_that_fits_its_options(self):
        for plugin in ingot("plugins", "--format", "json"):
            about = ingot("plugins", plugin["name"], "--format", "json")
            if about["kind"] not in ("functions", "store"):
                self.assertEqual(mistakes(table(about["example"])), [], plugin["name"])

    def test_mistakes(self):
        self.assertEqual(mistakes(table("- read: {table: a.b, rows: new}")), [])
        for wrong in [
            "- raed: {table: a.b}",
            "- read: {tabel: a.b}",
            "- read: {rows: old}",
            "- apend",
        ]:
            self.assertTrue(mistakes(table(wrong)), wrong)
        self.assertTrue(mistakes("tabels: {}"))


unittest.main()
