PACKAGES = ingot
INGOT = ingot
CFLAGS ?= -O2 -g -Wall -Wextra

iban.so: iban.c
	$(CC) -std=c11 -shared -fPIC -fvisibility=hidden -Wl,--no-undefined $(CFLAGS) $(LDFLAGS) \
		-o $@ $^ $$(pkg-config --cflags --libs $(PACKAGES))

check: iban.so
	$(INGOT) test pipeline.yaml

bench: iban.so
	$(INGOT) bench iban

clean:
	rm -f iban.so

.PHONY: check bench clean
