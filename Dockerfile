FROM python:3.11-slim-trixie AS build

# For shops that need a browser: EXTRAS=postgres,render and PACKAGES="postgresql-client chromium".
ARG EXTRAS=postgres

WORKDIR /src
COPY . .
RUN python -m venv /opt/zedbot \
    && /opt/zedbot/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"


FROM python:3.11-slim-trixie

# Backups of a PostgreSQL database need pg_dump.
ARG PACKAGES=postgresql-client

# Debian keeps only the latest version of a package, so a pinned one would soon be gone. PACKAGES is a list of words.
# hadolint ignore=DL3008,SC2086
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ${PACKAGES} \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --no-create-home --shell /usr/sbin/nologin zedbot \
    && install -d -o zedbot -g zedbot -m 700 /data

COPY --from=build /opt/zedbot /opt/zedbot
ENV PATH=/opt/zedbot/bin:$PATH

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8642

HEALTHCHECK --interval=30s --timeout=10s --start-period=2m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8642); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]

CMD ["zedbot", "serve", "--host", "0.0.0.0"]
