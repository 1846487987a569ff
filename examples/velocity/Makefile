PACKAGES = ingot-kit
INGOT = ingot
CFLAGS ?= -O2 -g -Wall -Wextra

velocity.so: velocity.c
	$(CC) -std=c11 -shared -fPIC -fvisibility=hidden -Wl,--no-undefined $(CFLAGS) $(LDFLAGS) \
		-o $@ $^ $$(pkg-config --cflags --libs $(PACKAGES))

check: velocity.so
	$(INGOT) test pipeline.yaml

bench: velocity.so
	$(INGOT) bench velocity

clean:
	rm -f velocity.so

.PHONY: check bench clean
