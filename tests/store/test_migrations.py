import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from mailtailor.errors import Conflict
from mailtailor.store.tables import metadata


@pytest.mark.filterwarnings("ignore:.*expression-based index")  # only PostgreSQL can show those
def test_the_revisions_build_the_schema(api):
    with api.service.db.reading() as tx:
        assert compare_metadata(MigrationContext.configure(tx), metadata) == []


def test_a_database_of_a_later_release_is_left_alone(api):
    with api.service.db.writing() as tx:
        tx.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="newer mailtailor"):
        api.service.db.migrate()
