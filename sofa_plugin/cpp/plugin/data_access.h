// Reads and switches Data by name, as the plugin links none of SOFA's OpenGL components.
#pragma once

#include <sofa/core/objectmodel/Base.h>

namespace surreal {

template <class T>
T value_of(const sofa::core::objectmodel::Base& owner, const char* name, const T& otherwise) {
    const auto* data = dynamic_cast<const sofa::Data<T>*>(owner.findData(name));
    return data ? data->getValue() : otherwise;
}

// Sets one of a component's Data while it lives.
template <class T>
class Switched {
  public:
    Switched(sofa::core::objectmodel::Base& owner, const char* name, const T& value)
        : data_(dynamic_cast<sofa::Data<T>*>(owner.findData(name))) {
        if (data_) before_ = data_->getValue(), data_->setValue(value);
    }
    Switched(const Switched&) = delete;
    ~Switched() {
        if (data_) data_->setValue(before_);
    }

  private:
    sofa::Data<T>* data_;
    T before_{};
};

}  // namespace surreal
