"""The API against its own description, with requests that schemathesis makes up."""

import re

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from zedbot_scrapy.operations.accounts.tokens import add_token

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = 4


def operations_of(document):
    """Reading comes first and deleting last, so that there is something to read."""
    operations = [found.ok() for found in schemathesis.openapi.from_dict(document).get_all_operations()]
    return sorted(operations, key=lambda each: (each.method.upper() != "GET", each.method.upper() == "DELETE"))


def try_operation(team, operation):
    token = add_token(team.workspace, team.user("admin")).token  # The operation before may have revoked the last.
    numbers = [each.name for each in operation.path_parameters if each.definition["schema"].get("type") == "integer"]

    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(operation.as_strategy(), st.booleans())
    def run(case, has_made_up_numbers):
        if not has_made_up_numbers:  # The first of each thing exists, so that answers with content are checked too.
            case.path_parameters.update(dict.fromkeys(numbers, 1))
        answer = case.call(team.url, headers={"Authorization": f"Bearer {token}"}, timeout=300)
        case.validate_response(answer, checks=CHECKS)

    run()


# PostgreSQL refuses large numbers and odd texts that SQLite takes.
@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_no_request_breaks_the_server_and_each_answer_is_as_described(database_url, market, team, admin, sealed):
    failures = {}
    for operation in operations_of(admin.get("/openapi.json").json()):
        try:
            try_operation(team, operation)
        except FailureGroup as failure:
            failures[operation.label] = str(failure)
    assert not failures, "\n".join(failures.values())


def test_the_description_has_whole_paths_roles_and_no_amount_as_a_number(viewer):
    document = viewer.get("/openapi.json").json()
    assert all(path.startswith("/api/v1/") for path in document["paths"].keys() - {"/healthz"})
    assert document["paths"]["/api/v1/backups"]["get"]["x-role"] == "admin"
    names = [operation["operationId"] for methods in document["paths"].values() for operation in methods.values()]
    assert len(names) == len(set(names))
    price = document["components"]["schemas"]["PositionView"]["properties"]["my_price"]
    assert [kind["type"] for kind in price["anyOf"]] == ["string", "null"]
    assert not re.findall(r"https?://(?!shop\.example)\w", str(document))
