#include "plugin/shader_effect.h"

#include <algorithm>
#include <map>
#include <regex>
#include <span>

#include "plugin/placement.h"

namespace surreal {
namespace {

std::string without_comments_or_spaces(std::string_view source) {
    std::string code;
    while (!source.empty()) {
        size_t length = 1;
        if (source.starts_with("//"))
            length = source.find('\n');
        else if (source.starts_with("/*"))
            length = std::min(source.find("*/", 2), source.size()) + 2;
        else if (!std::isspace(static_cast<unsigned char>(source[0])))
            code += source[0];
        source.remove_prefix(std::min(length, source.size()));
    }
    return code;
}

auto count(const std::string& code, const std::string& pattern) {
    const std::regex expression(pattern);
    return std::distance(std::sregex_iterator(code.begin(), code.end(), expression), {});
}

// Whether it sets gl_Position in none but the usual ways.
bool keeps_vertices(const std::string& code) {
    const std::string vertex = R"((gl_Vertex|vec4\(gl_Vertex\.xyz,1\.?0*\)))", eye = R"(gl_ModelViewMatrix\*)" + vertex;
    std::string eyes = eye + R"(|\()" + eye + R"(\))";
    std::smatch named;
    if (std::regex_search(code, named, std::regex(R"(vec4(\w+)=)" + eye + ";")) &&
        count(code, named.str(1) + R"((\.\w+|\[\w+\])?[-+*/]?=[^=])") == 1)
        eyes += "|" + named.str(1);
    const std::string usual =
        R"(ftransform\(\)|gl_ModelViewProjectionMatrix\*)" + vertex + R"(|gl_ProjectionMatrix\*()" + eyes + ")";
    return count(code, R"(gl_Position(\.\w+|\[\w+\])?[-+*/]?=[^=])") == count(code, "gl_Position=(" + usual + ");");
}

ShaderEffect effect_of_stage(GLuint stage) {
    GLint type = 0, length = 0;
    glGetShaderiv(stage, GL_SHADER_TYPE, &type);
    if (type != GL_VERTEX_SHADER && type != GL_FRAGMENT_SHADER) return ShaderEffect::moves;
    glGetShaderiv(stage, GL_SHADER_SOURCE_LENGTH, &length);
    std::string source(length, '\0');
    glGetShaderSource(stage, length, nullptr, source.data());

    static std::map<std::pair<GLint, std::string>, ShaderEffect> known;
    const auto [entry, is_new] = known.try_emplace({type, source}, ShaderEffect::none);
    if (is_new) {
        const std::string code = without_comments_or_spaces(source);
        if (type == GL_VERTEX_SHADER && !keeps_vertices(code)) entry->second = ShaderEffect::moves;
        if (type == GL_FRAGMENT_SHADER && count(code, "discard|gl_FragDepth")) entry->second = ShaderEffect::cuts;
    }
    return entry->second;
}

}  // namespace

ShaderEffect effect_of(sofa::core::visual::Shader& shader) {
    GLint program = 0;
    glUseProgram(0);
    shader.start();
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    shader.stop();
    if (!program) return ShaderEffect::none;

    // A shader decides for itself where clip planes cut.
    const auto planes = Placement::current().planes;
    const bool clipped = std::ranges::any_of(planes, [](const auto& plane) { return plane.has_value(); });
    ShaderEffect effect = clipped ? ShaderEffect::cuts : ShaderEffect::none;
    GLuint stages[8];
    GLsizei attached = 0;
    glGetAttachedShaders(program, std::size(stages), &attached, stages);
    for (const GLuint stage : std::span(stages, attached)) effect = std::max(effect, effect_of_stage(stage));
    return effect;
}

}  // namespace surreal
