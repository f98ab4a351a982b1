"""Changes to moto's CloudWatch Logs."""

from moto.logs.models import LogsBackend

from patches import replaces


@replaces(LogsBackend, "delete_log_group")
def delete_log_group(original, backend, name):
    """Its tags go with it, so that a later group of that name starts with none."""
    group = backend.groups.get(name)
    original(backend, name)
    backend.tagger.delete_all_tags_for_resource(group.arn)
