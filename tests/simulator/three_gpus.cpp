// Preloaded, this shows EGL's first device as three of NVIDIA's, and prints which of them is opened.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

char gpus[] = {'0', '1', '2'};

template <class Function>
Function real(const char* name) {
    return reinterpret_cast<Function>(dlsym(dlopen("libEGL.so.1", RTLD_LAZY), name));
}

auto real_address(const char* name) { return real<PFNEGLGETPROCADDRESSPROC>("eglGetProcAddress")(name); }

EGLBoolean query_devices(EGLint, EGLDeviceEXT* devices, EGLint* count) {
    for (*count = 0; *count < 3; ++*count) devices[*count] = &gpus[*count];
    return EGL_TRUE;
}

const char* query_string(EGLDeviceEXT, EGLint) { return "EGL_NV_device_cuda"; }

// CUDA numbers the visible devices from 0, and the others have no number.
EGLBoolean query_attribute(EGLDeviceEXT device, EGLint name, EGLAttrib* value) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    const char* place = std::strchr(visible, *static_cast<char*>(device));
    if (name != EGL_CUDA_DEVICE_NV || !place) return EGL_FALSE;
    *value = (place - visible) / 2;
    return EGL_TRUE;
}

}  // namespace

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char* name) {
    using Address = __eglMustCastToProperFunctionPointerType;
    if (!std::strcmp(name, "eglQueryDevicesEXT")) return reinterpret_cast<Address>(query_devices);
    if (!std::strcmp(name, "eglQueryDeviceStringEXT")) return reinterpret_cast<Address>(query_string);
    if (!std::strcmp(name, "eglQueryDeviceAttribEXT")) return reinterpret_cast<Address>(query_attribute);
    return real_address(name);
}

EGLDisplay eglGetPlatformDisplay(EGLenum platform, void* device, const EGLAttrib* attributes) {
    std::printf("opened GPU %c\n", *static_cast<char*>(device));
    EGLint count = 0;
    reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(real_address("eglQueryDevicesEXT"))(1, &device, &count);
    return real<PFNEGLGETPLATFORMDISPLAYPROC>("eglGetPlatformDisplay")(platform, device, attributes);
}
