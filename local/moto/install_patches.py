"""Makes moto give back what infra/ sends, so that a second install finds nothing to change."""

from xml.etree import ElementTree

from moto.awslambda.models import LambdaFunction
from moto.s3.responses import S3Response

from patches import replaces


@replaces(LambdaFunction, "__init__")
def keep_logging(original, self, account_id, spec, *args, **kwargs):
    self.logging_config = spec.get("LoggingConfig")
    original(self, account_id, spec, *args, **kwargs)


@replaces(LambdaFunction, "get_configuration")
def show_what_was_sent(original, self, *args, **kwargs):
    config = original(self, *args, **kwargs)
    if self.logging_config:
        config["LoggingConfig"] = self.logging_config
    if not any(self.image_config.response().values()):
        config.pop("ImageConfigResponse", None)
    return config


@replaces(S3Response, "_bucket_response_put")
def keep_tags_of_new_bucket(original, self, *args, **kwargs):
    reply = original(self, *args, **kwargs)
    if "<CreateBucketConfiguration" in str(self.body):
        tags = ElementTree.fromstring(self.body).iterfind("{*}Tags/{*}Tag")
        self.backend.put_bucket_tagging(self.bucket_name, {tag.findtext("{*}Key"): tag.findtext("{*}Value") for tag in tags})
    return reply
