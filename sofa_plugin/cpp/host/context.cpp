#include "host/context.h"

#include <sofa/gl/gl.h>
// After GLEW, which must come first.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace surreal {
namespace {

pid_t driver_process = 0;

struct Driver {
    EGLDisplay display = EGL_NO_DISPLAY;
    EGLConfig config = nullptr;
    EGLContext shared = EGL_NO_CONTEXT;  // SOFA keeps some OpenGL objects in statics, so all scenes share theirs
};

// CUDA numbers the devices of CUDA_VISIBLE_DEVICES from 0. EGL lists all, in an order of its own.
bool is_first_cuda_device(EGLDeviceEXT device) {
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(eglGetProcAddress("eglQueryDeviceAttribEXT"));
    EGLAttrib number = -1;
    return query && query(device, EGL_CUDA_DEVICE_NV, &number) && number == 0;
}

// The process's first CUDA device, then the other GPUs, then software.
std::vector<EGLDeviceEXT> devices() {
    const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    const auto describe =
        reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
    std::vector<EGLDeviceEXT> found(32);
    EGLint count = 0;
    if (!query || !describe || !query(EGLint(found.size()), found.data(), &count)) return {};
    found.resize(count);
    std::ranges::stable_partition(found, [&](EGLDeviceEXT device) {
        const char* extensions = describe(device, EGL_EXTENSIONS);
        return !extensions || !std::strstr(extensions, "EGL_MESA_device_software");
    });
    std::ranges::stable_partition(found, is_first_cuda_device);
    return found;
}

// Without attributes the profile is the compatibility one, which SOFA's fixed-function drawing needs.
EGLContext create_context(const Driver& driver) {
    const EGLenum api = eglQueryAPI();
    eglBindAPI(EGL_OPENGL_API);
    const EGLContext context = eglCreateContext(driver.display, driver.config, driver.shared, nullptr);
    eglBindAPI(api);
    return context;
}

const Driver& driver() {
    static const Driver opened = [] {
        for (const EGLDeviceEXT device : devices()) {
            Driver candidate{eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr)};
            const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
            EGLint configs = 0;
            if (!eglInitialize(candidate.display, nullptr, nullptr)) continue;
            if (!eglChooseConfig(candidate.display, wanted, &candidate.config, 1, &configs) || !configs) continue;
            candidate.shared = create_context(candidate);
            if (candidate.shared == EGL_NO_CONTEXT) continue;
            driver_process = getpid();
            return candidate;
        }
        throw NoOpenGL("no EGL driver offers OpenGL: install your GPU's driver, or conda-forge's mesa-llvmpipe");
    }();
    if (Context::forked())
        throw NoOpenGL("OpenGL does not survive a fork: start worker processes with the 'spawn' method");
    return opened;
}

}  // namespace

bool Context::forked() { return driver_process && driver_process != getpid(); }

Context::Context() : context_(create_context(driver())) {
    if (context_ == EGL_NO_CONTEXT) throw NoOpenGL("the EGL driver could not make another OpenGL context");
    const Current current(*this);
    glewInit();  // it misses a GLX display and says so, after it has loaded the functions
    // SOFA calls this for any geometry shader, without asking whether the driver has it. Mesa does not.
    if (!glProgramParameteriEXT) glProgramParameteriEXT = [](GLuint, GLenum, GLint) {};
    if (!GLEW_VERSION_3_3 || !GLEW_ARB_texture_storage)
        throw NoOpenGL(renderer() + " lacks OpenGL 3.3: update its driver");
}

Context::~Context() {
    if (!forked()) eglDestroyContext(driver().display, context_);
}

std::string Context::renderer() const {
    const Current current(*this);
    return reinterpret_cast<const char*>(glGetString(GL_RENDERER));
}

// A thread cannot have contexts of both EGL and GLX. One of GLX's means that another library has loaded that.
Context::Glx::Glx() : library_(dlopen("libGLX.so.0", RTLD_LAZY | RTLD_NOLOAD)) {
    const auto get = [&](const char* name) { return reinterpret_cast<void* (*)()>(dlsym(library_, name))(); };
    if (!library_ || !(context_ = get("glXGetCurrentContext"))) return;
    display_ = get("glXGetCurrentDisplay");
    draw_ = get("glXGetCurrentDrawable");
    read_ = get("glXGetCurrentReadDrawable");
    make_current(nullptr, nullptr, nullptr);
}

Context::Glx::~Glx() {
    if (context_) make_current(draw_, read_, context_);
    if (library_) dlclose(library_);
}

void Context::Glx::make_current(void* draw, void* read, void* context) const {
    using Call = int (*)(void*, void*, void*, void*);
    reinterpret_cast<Call>(dlsym(library_, "glXMakeContextCurrent"))(display_, draw, read, context);
}

Context::Current::Current(const Context& context)
    : api_(eglQueryAPI()),
      display_(eglGetCurrentDisplay()),
      context_(eglGetCurrentContext()),
      draw_(eglGetCurrentSurface(EGL_DRAW)),
      read_(eglGetCurrentSurface(EGL_READ)) {
    const EGLDisplay display = driver().display;
    eglBindAPI(EGL_OPENGL_API);
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context.context_))
        throw NoOpenGL("the OpenGL context cannot be used: is another library's context current on this thread?");
}

Context::Current::~Current() {
    eglMakeCurrent(driver().display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglBindAPI(api_);
    if (context_ != EGL_NO_CONTEXT) eglMakeCurrent(display_, draw_, read_, context_);
}

}  // namespace surreal
