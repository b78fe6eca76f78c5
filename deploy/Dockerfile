# From the root of the repository: docker build -f deploy/Dockerfile -t doorbuster .

# The full image has the compiler that SQLite may need.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci --no-audit --no-fund
# The brokers' clients are optional peers, which pruning would remove.
RUN for name in amqplib @platformatic/kafka rocketmq-client-nodejs; do npm pkg set "dependencies.$name=*"; done \
  && npm pkg delete devDependencies peerDependencies peerDependenciesMeta \
  && npm prune --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN install -d -o node -g node -m 700 /data && install -d -o node -g node /pages
USER node
ENV NODE_ENV=production DOORBUSTER_HOST=0.0.0.0 DOORBUSTER_DATA=/data
# Node 24's own size for young objects costs 75 MB more, and is no faster.
ENV NODE_OPTIONS=--max-semi-space-size=16
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=5s --timeout=3s CMD ["node", "-e", "fetch('http://127.0.0.1:3000/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
