// Plays cfgmgr32.dll. Prototypes, codes and keys are written out here from cfgmgr32.h, devpkey.h and pciprop.h,
// apart from the collector's own. The description has "nodes.N.id" and "nodes.N.properties.NAME[.I]".
#include "machine.h"
#include <strings.h>

enum { SUCCESS = 0, INVALID_FLAG = 4, NO_SUCH_DEVNODE = 0x0d, FAILURE = 0x13, BUFFER_SMALL = 0x1a, NO_SUCH_VALUE = 0x25 };
enum { INT32 = 6, UINT32 = 7, STRING = 0x12, STRING_LIST = 0x2012 };
enum { FIRST_HANDLE = 1000 };

typedef uint16_t WCHAR;
typedef struct { uint32_t a; uint16_t b, c; uint8_t d[8]; uint32_t pid; } DEVPROPKEY;

#define DEVICE 0xa45c254e, 0xdf1c, 0x4efd, {0x80, 0x20, 0x67, 0xd1, 0x46, 0xa8, 0x50, 0xe0}
#define RELATIONS 0x4340a6c5, 0x93fa, 0x4706, {0x97, 0x2c, 0x7b, 0x64, 0x80, 0x08, 0xa5, 0xa7}
#define LOCALITY 0x540b947e, 0x8b40, 0x45bc, {0xa8, 0xa2, 0x6a, 0x0b, 0x89, 0x4c, 0xbd, 0xa2}
#define PCI 0x3ab22e31, 0x8264, 0x4b4e, {0x9a, 0xf5, 0xa8, 0xd2, 0xd8, 0xe3, 0x3e, 0x62}

static const struct { const char *name; uint32_t type; DEVPROPKEY key; } KEYS[] = {
  {"Device_DeviceDesc", STRING, {DEVICE, 2}},
  {"Device_CompatibleIds", STRING_LIST, {DEVICE, 4}},
  {"Device_UINumber", UINT32, {DEVICE, 18}},
  {"Device_BusNumber", UINT32, {DEVICE, 23}},
  {"Device_Address", UINT32, {DEVICE, 30}},
  {"Device_LocationPaths", STRING_LIST, {DEVICE, 37}},
  {"Device_ProblemCode", UINT32, {RELATIONS, 3}},
  {"Device_Parent", STRING, {RELATIONS, 8}},
  {"Device_Numa_Node", INT32, {LOCALITY, 3}},
  {"PciDevice_DeviceType", UINT32, {PCI, 1}},
  {"PciDevice_BaseClass", UINT32, {PCI, 3}},
  {"PciDevice_SubClass", UINT32, {PCI, 4}},
  {"PciDevice_ProgIf", UINT32, {PCI, 5}},
  {"PciDevice_CurrentLinkSpeed", UINT32, {PCI, 9}},
  {"PciDevice_CurrentLinkWidth", UINT32, {PCI, 10}},
  {"PciDevice_MaxLinkSpeed", UINT32, {PCI, 11}},
  {"PciDevice_MaxLinkWidth", UINT32, {PCI, 12}},
};

static WCHAR answer[1 << 16];
static uint32_t length;

static void append(const char *ascii) {
  do answer[length++] = (unsigned char)*ascii;
  while (*ascii++);
}

static const char *narrow(const WCHAR *wide) {
  static char ascii[256];
  for (int at = 0; (ascii[at] = wide[at]); at++) {}
  return ascii;
}

static uint32_t list_devices(const WCHAR *filter, uint32_t flags) {
  if (flags != 0x101 || strcmp(narrow(filter), "PCI")) return INVALID_FLAG;
  length = 0;
  const char *id;
  for (int node = 0; (id = text("nodes.%d.id", node)); node++) {
    if (!strncmp(id, "PCI\\", 4)) append(id);
  }
  append("");
  return SUCCESS;
}

uint32_t CM_Get_Device_ID_List_SizeW(uint32_t *size, const WCHAR *filter, uint32_t flags) {
  static int asked;
  uint32_t code = list_devices(filter, flags);
  // A device arrives after the first answer.
  *size = length - (text("lateArrival") && !asked++ ? 40 : 0);
  return code;
}

uint32_t CM_Get_Device_ID_ListW(const WCHAR *filter, WCHAR *out, uint32_t room, uint32_t flags) {
  uint32_t code = list_devices(filter, flags);
  if (code || room < length) return code ? code : BUFFER_SMALL;
  memcpy(out, answer, length * sizeof *out);
  return SUCCESS;
}

uint32_t CM_Locate_DevNodeW(uint32_t *handle, const WCHAR *wanted, uint32_t flags) {
  const char *id;
  for (int node = 0; !flags && (id = text("nodes.%d.id", node)); node++) {
    if (strcasecmp(id, narrow(wanted)) || text("nodes.%d.gone", node)) continue;
    *handle = FIRST_HANDLE + node;
    return SUCCESS;
  }
  return NO_SUCH_DEVNODE;
}

uint32_t CM_Get_DevNode_PropertyW(uint32_t handle, const DEVPROPKEY *key, uint32_t *type, uint8_t *out, uint32_t *size,
                                  uint32_t flags) {
  int node = handle - FIRST_HANDLE;
  if (flags || !text("nodes.%d.id", node)) return FAILURE;
  for (size_t index = 0; index < sizeof KEYS / sizeof *KEYS; index++) {
    if (memcmp(key, &KEYS[index].key, sizeof *key)) continue;
    const char *name = KEYS[index].name, *value;
    *type = KEYS[index].type;
    length = 0;
    if (*type == STRING_LIST) {
      for (int item = 0; (value = text("nodes.%d.properties.DEVPKEY_%s.%d", node, name, item)); item++) append(value);
      if (length) append("");
    } else if ((value = text("nodes.%d.properties.DEVPKEY_%s", node, name))) {
      uint32_t number = strtoul(value, NULL, 10);
      if (*type == STRING) append(value);
      else memcpy(answer, &number, sizeof number), length = 2;
    }
    if (!length) return NO_SUCH_VALUE;
    uint32_t room = *size;
    *size = length * sizeof *answer;
    if (room < *size) return BUFFER_SMALL;
    memcpy(out, answer, *size);
    return SUCCESS;
  }
  return NO_SUCH_VALUE;
}
