FROM python:3.11-slim AS build
RUN python -m venv /opt/mailtailor
WORKDIR /source
COPY . .
RUN /opt/mailtailor/bin/pip install --no-cache-dir --constraint constraints.txt '.[cluster]'

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/mailtailor mailtailor
COPY --from=build /opt/mailtailor /opt/mailtailor
ENV PATH=/opt/mailtailor/bin:$PATH MAILTAILOR_DATA_DIR=/var/lib/mailtailor PYTHONUNBUFFERED=1
USER 10001
WORKDIR /var/lib/mailtailor
EXPOSE 8725
# Not urllib, which would go through a proxy that the environment names.
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s CMD ["python", "-c", \
    "import http.client; c = http.client.HTTPConnection('127.0.0.1', 8725); \
    c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["mailtailor"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8725"]
