#pragma once
#include <stddef.h>
#include <stdint.h>

#include "CommonCryptoError.h"

int32_t CCRandomGenerateBytes(void *bytes, size_t count);
