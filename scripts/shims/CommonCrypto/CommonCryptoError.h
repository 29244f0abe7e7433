/* zig has the headers of macOS but for this one and CommonRandom.h, which mimalloc and AWS-LC include. */
#pragma once
enum { kCCSuccess = 0 };
