# The programs of the chart's trial stores, for a cluster that cannot pull their images. The context is conda's bin/.
FROM localhost/base:test
RUN apt-get update -qq && apt-get install -qq --no-install-recommends postgresql redis-server >/dev/null \
    && ln -s /usr/lib/postgresql/*/bin/* /usr/local/bin/
COPY weed /usr/local/bin/
