"""Alembic's entry point. foodseg hands it an open connection; docs/architecture.md has more."""

from alembic import context

from foodseg.store.schema import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
