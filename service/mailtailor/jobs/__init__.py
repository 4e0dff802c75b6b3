"""Getting queued tasks to run: in local processes, or in Celery workers."""
