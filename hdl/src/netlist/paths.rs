//! Finds the paths through a module that pass no register.

use std::collections::{HashMap, HashSet};

use super::{Driver, Module, NetId};

impl Module {
    /// Each input port and output port, by name, between which there is a path with no register.
    #[doc(hidden)]
    pub fn combinational_paths(&self) -> Vec<(&str, &str)> {
        let mut inside = HashMap::new();
        let mut through_instances: HashMap<NetId, Vec<NetId>> = HashMap::new();
        for instance in &self.instances {
            let module = &*instance.module;
            let net = |name| {
                let position = module.ports.iter().position(|port| port.name == name);
                instance.connections[position.expect("paths join ports")]
            };
            let paths = inside.entry(&raw const *module);
            for &mut (input, output) in paths.or_insert_with(|| module.combinational_paths()) {
                through_instances.entry(net(output)).or_default().push(net(input));
            }
        }
        let mut paths = Vec::new();
        for output in self.ports.iter().filter(|port| port.is_output) {
            let (mut reached, mut pending) = (HashSet::new(), vec![output.net]);
            while let Some(net) = pending.pop() {
                let driver = &self.nets[net].driver;
                if reached.insert(net) && !matches!(driver, Driver::Register { .. }) {
                    pending.extend(driver.operands());
                    pending.extend(through_instances.get(&net).into_iter().flatten());
                }
            }
            let inputs = self.ports.iter().filter(|p| !p.is_output && reached.contains(&p.net));
            paths.extend(inputs.map(|input| (input.name.as_str(), output.name.as_str())));
        }
        paths
    }
}
