name: zedbot

services:
  zedbot:
    build: .
    image: zedbot
    # A proxy on the host arrives from the gateway of the network below.
    command: ["zedbot", "serve", "--host", "0.0.0.0", "--proxy", "172.29.86.1"]
    ports:
      - "127.0.0.1:8642:8642"
    volumes:
      - data:/data
    env_file:
      - path: zedbot.env
        required: false
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('127.0.0.1', 8642); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)
      interval: 30s
      timeout: 10s
      start_period: 2m
    restart: unless-stopped
    # It reaps the crawls whose night has died, which would otherwise pass for alive.
    init: true
    # Crawls pause after the pages that are in flight.
    stop_grace_period: 2m
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.86.0/24
          gateway: 172.29.86.1
