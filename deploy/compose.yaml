# Copy compose.env.example to .env, fill it in, then: docker compose up --detach --build
name: fengcang

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-app: &app
  <<: *service
  image: fengcang:${RELEASE:-latest}
  pull_policy: never
  init: true
  cap_drop: [ALL]
  read_only: true
  tmpfs: [/tmp]
  stop_grace_period: 60s
  env_file: .env
  environment:
    PUBLIC_URL: https://${DOMAIN:?set DOMAIN in .env}
    SECRET_KEY: ${SECRET_KEY:?set SECRET_KEY in .env}
    DATABASE_URL: mysql://fengcang:${MYSQL_PASSWORD:?set MYSQL_PASSWORD in .env}@mysql/fengcang
    REDIS_URL: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}@redis/0
    WEB_CONCURRENCY: ${WEB_CONCURRENCY:-4}
  volumes:
    - data:/var/lib/fengcang
    # The providers' key files. Every command checks them when it starts.
    - &keys ./keys:/etc/fengcang/keys:ro
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  proxy:
    <<: *service
    image: ${IMAGE_MIRROR:-}caddy:2
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    ports: ["80:80", "443:443"]
    environment:
      FENGCANG_SITE: ${DOMAIN:?set DOMAIN in .env}
      FENGCANG_WEB: web:8000
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [web]

  # Installs an empty database. One in use that needs scripts stops here: see docs/operating/upgrades.md.
  migrate:
    <<: *app
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        IMAGE_MIRROR: ${IMAGE_MIRROR:-}
        DEBIAN_MIRROR: ${DEBIAN_MIRROR:-deb.debian.org}
        PIP_INDEX_URL: ${PYPI_MIRROR:-https://pypi.org/simple}
    command: [fengcang, upgrade, --by, compose]
    restart: "no"
    volumes:
      - data:/var/lib/fengcang
      - *keys
      - backups:/var/backups/fengcang
    depends_on:
      mysql: {condition: service_healthy}

  web:
    <<: *app
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      start_period: 60s

  worker:
    <<: *app
    command: celery --quiet --app config.celery worker --pool threads --concurrency 6 --without-mingle --without-gossip
    deploy: {replicas: 2}

  beat:
    <<: *app
    command: celery --quiet --app config.celery beat

  mysql:
    <<: *service
    image: ${IMAGE_MIRROR:-}mysql:8.4
    command:
      - --character-set-server=utf8mb4
      - --innodb-buffer-pool-size=1G
      - --max-connections=300
      - --mysqlx=OFF
      # Or only root could create the journals' triggers.
      - --log-bin-trust-function-creators=1
    stop_grace_period: 120s
    environment:
      MYSQL_DATABASE: fengcang
      MYSQL_USER: fengcang
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set MYSQL_PASSWORD in .env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes:
      - database:/var/lib/mysql
    healthcheck:
      # Over TCP, which the server that only initialises the data does not listen on.
      test: [CMD-SHELL, "MYSQL_PWD=$$MYSQL_PASSWORD mysql --host 127.0.0.1 --user fengcang --execute 'DO 1' fengcang"]
      interval: 5s
      start_period: 180s

  # It only wakes workers and caches, so it keeps nothing.
  redis:
    <<: *service
    image: ${IMAGE_MIRROR:-}redis:7
    user: redis
    cap_drop: [ALL]
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  backups:
  certificates:
  data:
  database:
