//! Compiles the protos with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use protox::prost_reflect::{DescriptorPool, DynamicMessage, Value, prost::Message};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=agentic_html");
    let (mut compiler, out) = (protox::Compiler::new(["."])?, PathBuf::from(env::var("OUT_DIR")?));
    compiler.include_imports(true).include_source_info(true);

    // Only this encoding keeps our custom options: prost's descriptor types drop extensions.
    compiler.open_files(["agentic_html/v1/service.proto", "agentic_html/v1/errors.proto"])?;
    fs::write(out.join("descriptors.bin"), encode(&compiler)?)?;
    compiler.open_file("agentic_html/studio/v1/studio.proto")?;
    let all = compiler.file_descriptor_set();
    let mut studio = protox::Compiler::new(["."])?;
    studio.include_source_info(true).open_file("agentic_html/studio/v1/studio.proto")?;
    fs::write(out.join("studio.bin"), encode(&studio)?)?;

    let mut types = tonic_prost_build::Config::new();
    types.enable_type_names().type_name_domain(["."], "type.googleapis.com");
    // Later releases add enum values, and that must not break a client's build.
    types.enum_attribute(".", "#[non_exhaustive]");
    tonic_prost_build::configure().build_server(false).compile_fds_with_config(all, types)?;
    Ok(())
}

/// With the comments, but not where each token lies: every process would decode that, and keep megabytes of it.
fn encode(compiler: &protox::Compiler) -> Result<Vec<u8>, Box<dyn Error>> {
    let kind = DescriptorPool::global().get_message_by_name("google.protobuf.FileDescriptorSet");
    let mut set =
        DynamicMessage::decode(kind.ok_or("no FileDescriptorSet")?, &*compiler.encode_file_descriptor_set())?;
    let files = set.get_field_by_name_mut("file").and_then(Value::as_list_mut).ok_or("no files")?;
    for locations in files.iter_mut().filter_map(locations_in) {
        locations.retain(|location| {
            location.as_message().is_some_and(|it| it.has_field_by_name("leading_comments"))
        });
    }
    Ok(set.encode_to_vec())
}

fn locations_in(file: &mut Value) -> Option<&mut Vec<Value>> {
    let info = file.as_message_mut()?.get_field_by_name_mut("source_code_info")?;
    info.as_message_mut()?.get_field_by_name_mut("location")?.as_list_mut()
}
