# One image for the web server, the workers, beat and every command. Build it from the root of the checkout.
ARG IMAGE_MIRROR=
FROM ${IMAGE_MIRROR}mysql:8.4 AS mysql

FROM ${IMAGE_MIRROR}python:3.11-slim-bookworm AS base
ARG DEBIAN_MIRROR=deb.debian.org
RUN sed -i "s|deb.debian.org|${DEBIAN_MIRROR}|" /etc/apt/sources.list.d/debian.sources

FROM base AS build
ARG PIP_INDEX_URL=https://pypi.org/simple
RUN apt-get update && apt-get install -y --no-install-recommends build-essential libmariadb-dev pkg-config
COPY . /source
RUN python -m venv /opt/fengcang \
    && /opt/fengcang/bin/pip install --no-cache-dir --constraint /source/requirements.txt '/source[mysql,sms]'

FROM base
RUN apt-get update && apt-get install -y --no-install-recommends libmariadb3 libncurses6 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/fengcang --shell /usr/sbin/nologin fengcang \
    && install -d -o fengcang -g fengcang -m 700 /var/lib/fengcang /var/backups/fengcang
# For `fengcang backup` and `restore`. Debian has only MariaDB's, whose dumps MySQL cannot restore.
COPY --from=mysql /usr/bin/mysql /usr/bin/mysqldump /usr/local/bin/
RUN mysql --version && mysqldump --version
COPY --from=build /opt/fengcang /opt/fengcang
ENV PATH=/opt/fengcang/bin:$PATH FENGCANG_HOME=/var/lib/fengcang PRODUCTION=1 PYTHONUNBUFFERED=1
USER 10001
WORKDIR /var/lib/fengcang
EXPOSE 8000
CMD ["gunicorn", "config.wsgi", "--bind", "0.0.0.0:8000", "--threads", "4", "--preload", "--no-control-socket"]
