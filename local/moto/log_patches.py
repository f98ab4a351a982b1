"""Changes to moto's CloudWatch Logs."""

import json

from moto.logs.exceptions import ResourceNotFoundException
from moto.logs.models import LogsBackend
from moto.logs.responses import LogsResponse

from patches import replaces


@replaces(LogsBackend, "delete_log_group")
def delete_log_group(original, backend, name):
    """Its tags go with it, so that a later group of that name starts with none."""
    group = backend.groups.get(name)
    original(backend, name)
    backend.tagger.delete_all_tags_for_resource(group.arn)


@replaces(LogsResponse, "filter_log_events")
def filter_log_events(original, response):
    """moto ignores logStreamNamePrefix."""
    reply = json.loads(original(response))
    prefix = response._get_param("logStreamNamePrefix") or ""
    reply["events"] = [event for event in reply["events"] if event["logStreamName"].startswith(prefix)]
    return json.dumps(reply)


def set_key(response, key):
    """moto takes a key only as a group is made."""
    name = response._get_param("logGroupName")
    if name not in response.logs_backend.groups:
        raise ResourceNotFoundException()
    response.logs_backend.groups[name].kms_key_id = key
    return ""


LogsResponse.associate_kms_key = lambda response: set_key(response, response._get_param("kmsKeyId"))
LogsResponse.disassociate_kms_key = lambda response: set_key(response, None)
