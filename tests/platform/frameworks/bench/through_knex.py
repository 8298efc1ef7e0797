"""Passes the searches to one Node process, which times them."""

import json
from subprocess import PIPE, Popen

import logs

node = Popen(["node", "through_knex.cjs", logs.PATH], stdin=PIPE, stdout=PIPE, text=True)
VERSIONS = node.stdout.readline().strip()


def measure(searches):
    print(json.dumps(searches), file=node.stdin, flush=True)
    return json.loads(node.stdout.readline())
