program: main.o libtriple.a
	$(CC) $(LDFLAGS) $^ -o $@

libtriple.a: triple.o
	$(AR) rc $@ $^
