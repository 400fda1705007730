// Plays an OpenCL loader with GPUs, which PoCL cannot. An answer is described as text, or as "hex" and its bytes.
#include "machine.h"

#define HANDLE(platform, device) ((void *)(uintptr_t)(0x7200000000 + (platform) * 256 + (device)))
#define PLATFORM(handle) ((int)((uintptr_t)(handle) >> 8 & 255))
#define DEVICE(handle) ((int)((uintptr_t)(handle) & 255))

int clGetPlatformIDs(unsigned room, void **platforms, unsigned *count) {
  *count = number("platforms.length");
  for (unsigned index = 0; index < *count && index < room; index++) platforms[index] = HANDLE(index, 0);
  return *count ? 0 : -1001;
}

int clGetDeviceIDs(void *platform, uint64_t type, unsigned room, void **devices, unsigned *count) {
  if (type != 0xffffffff) return -31;
  *count = number("platforms.%d.devices.length", PLATFORM(platform));
  for (unsigned index = 0; index < *count && index < room; index++) devices[index] = HANDLE(PLATFORM(platform), index);
  return *count ? 0 : -1;
}

static int answer(const char *described, size_t room, void *out, size_t *size) {
  if (!described) return -30;
  int is_hex = !strncmp(described, "hex ", 4);
  *size = is_hex ? strlen(described + 4) / 2 : strlen(described) + 1;
  if (*size > room) return -30;
  if (is_hex) copy_bytes(out, *size, described + 4);
  else strcpy(out, described);
  return 0;
}

int clGetPlatformInfo(void *platform, unsigned key, size_t room, void *out, size_t *size) {
  return answer(text("platforms.%d.%d", PLATFORM(platform), key), room, out, size);
}

int clGetDeviceInfo(void *device, unsigned key, size_t room, void *out, size_t *size) {
  return answer(text("platforms.%d.devices.%d.%d", PLATFORM(device), DEVICE(device), key), room, out, size);
}
