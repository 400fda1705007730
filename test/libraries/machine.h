// What every test library shares: the machine that it plays, and the faults that it stages.
// The description is machine.txt beside the library, one "dotted.key value" to a line.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static char description[1 << 20] = "\n";

__attribute__((constructor)) static void read_description(void) {
  Dl_info self;
  char path[4096];
  dladdr((void *)read_description, &self);
  snprintf(path, sizeof path, "%.*s/machine.txt", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
  FILE *file = fopen(path, "r");
  if (!file || !fread(description + 1, 1, sizeof description - 2, file)) abort();
  fclose(file);
}

static const char *look_up(const char *format, va_list arguments) {
  static char value[512];
  char key[256] = "\n";
  vsnprintf(key + 1, sizeof key - 2, format, arguments);
  const char *line = strstr(description, strcat(key, " "));
  return line && sscanf(line + strlen(key), "%511[^\n]", value) == 1 ? value : NULL;
}

// The value of a key, or NULL. It lasts until the next look-up.
static const char *text(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *value = look_up(format, arguments);
  va_end(arguments);
  return value;
}

// The value of a key, or 0.
static uint64_t number(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *value = look_up(format, arguments);
  va_end(arguments);
  return value ? strtoull(value, NULL, 0) : 0;
}

// Hexadecimal digits, with or without dashes, as bytes.
static void copy_bytes(void *out, size_t size, const char *digits) {
  memset(out, 0, size);
  for (size_t at = 0; digits && *digits && at < size; at++, digits += 2) {
    if (*digits == '-') digits++;
    sscanf(digits, "%2hhx", (unsigned char *)out + at);
  }
}

typedef struct { unsigned domain, bus, device, function; } address_t;

static address_t parse_address(const char *address) {
  address_t parsed = {0};
  if (address) sscanf(address, "%x:%x:%x.%x", &parsed.domain, &parsed.bus, &parsed.device, &parsed.function);
  return parsed;
}

// Stages "faults.FUNCTION.DEVICE" or "faults.FUNCTION", and gives the code to return if it is one.
static int staged_fault(const char *function, int device) {
  const char *fault = text("faults.%s.%d", function, device);
  if (!fault) fault = text("faults.%s", function);
  if (!fault) return 0;
  if (!strcmp(fault, "hang")) {
    signal(SIGTERM, SIG_IGN);
    for (;;) pause();
  }
  if (!strcmp(fault, "crash")) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
  }
  if (!strcmp(fault, "exit")) {
    fputs("fatal: the driver gave up\n", stderr);
    _exit(0);
  }
  if (!strcmp(fault, "handles")) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur < 128 ? 999 : 0;
  }
  if (!strcmp(fault, "chatter")) {
    for (int line = 0; line < 5000; line++) {
      puts("{\"done\":{\"status\":\"failed\"}}");
      fputs("[WARNING] a vendor library that likes to talk\n", stderr);
    }
    fflush(stdout);
  }
  return atoi(fault);
}

#define ENTER(device) do { int code = staged_fault(__func__, device); if (code) return code; } while (0)

// The nth id of a list such as "2,0,1", or -1 past its end; with no list, n itself while it is below count.
static int visible_id(const char *list, int n, int count) {
  if (!list) return n >= 0 && n < count ? n : -1;
  for (char *end; *list >= '0' && *list <= '9'; list = end + 1) {
    int id = strtol(list, &end, 10);
    if (id >= count) break;
    if (n-- == 0) return id;
    if (*end != ',') break;
  }
  return -1;
}
