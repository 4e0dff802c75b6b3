"""Print the OpenAPI document, for docs/openapi.json."""

import json

from pydantic import SecretStr

from mailtailor.api.app import create_api
from mailtailor.service import Service
from mailtailor.settings import Settings

unused_database = Settings(database_url=SecretStr("sqlite:///never-opened.db"))
print(json.dumps(create_api(Service(unused_database)).openapi(), indent=1))
