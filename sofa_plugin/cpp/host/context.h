// An OpenGL context that needs no display: on a GPU where one has an EGL driver, and in software otherwise.
#pragma once

#include <stdexcept>
#include <string>

namespace surreal {

struct NoOpenGL : std::runtime_error {
    using runtime_error::runtime_error;
};

class Context {
    // Sets a current GLX context aside while it lives.
    class Glx {
      public:
        Glx();
        ~Glx();
        Glx(const Glx&) = delete;

      private:
        void make_current(void* draw, void* read, void* context) const;
        void *library_, *context_ = nullptr, *display_ = nullptr, *draw_ = nullptr, *read_ = nullptr;
    };

  public:
    Context();
    ~Context();
    Context(const Context&) = delete;

    // Whether this process is a forked copy of the one that opened the driver, whose threads it lacks.
    static bool forked();

    // Makes a context current while it lives, and then gives the thread back to the one that it had.
    class Current {
      public:
        explicit Current(const Context& context);
        ~Current();
        Current(const Current&) = delete;

      private:
        Glx other_;  // first, as it lets go first and takes over last
        unsigned api_;
        void *display_, *context_, *draw_, *read_;
    };

    std::string renderer() const;

  private:
    void* context_;
};

}  // namespace surreal
