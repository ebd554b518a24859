//! These only work out settings; they make no client.

use paimon_scan_error::Kind;

use super::*;

const KEYS: &str = "s3.access-key=id s3.secret-key=hush";

fn settings(root: &str, options: &str) -> Result<BTreeMap<String, String>> {
    let (scheme, authority) = root.split_once("://").unwrap();
    let (_, configure) = STORES.iter().find(|(schemes, _)| schemes.contains(&scheme)).unwrap();
    let pairs = options.split(' ').filter_map(|pair| pair.split_once('='));
    Ok(configure(authority, &pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())?.values.0)
}

#[test]
fn every_spelling_gives_the_same_settings() {
    let spellings = [
        "s3.access-key=i s3.secret-key=s s3.session-token=t s3.endpoint=h.test s3.region=r s3.path-style-access=true",
        "fs.s3a.access.key=i fs.s3a.secret.key=s fs.s3a.session.token=t fs.s3a.endpoint=https://h.test/ \
         fs.s3a.endpoint.region=r hadoop.fs.s3a.path.style.access=TRUE fs.s3a.assumed.role.arn=",
        "AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s AWS_SESSION_TOKEN=t AWS_ENDPOINT_URL=h.test AWS_REGION=r \
         use_path_style=true",
        "aws.s3.access_key=i aws.s3.secret_key=s aws.s3.session_token=t aws.s3.endpoint=h.test aws.s3.region=r \
         aws.s3.enable_path_style_access=true",
        "s3.access-key=no fs.s3a.bucket.b-1.access.key=i fs.s3a.bucket.b.1.access.key=no s3.secret-key=s \
         AWS_SECRET_KEY=no s3a.session.token=t s3.endpoint=h.test s3.region=r s3.path.style.access=true",
    ];
    for options in spellings {
        let found = settings("s3://b-1", options).unwrap();
        let found = ["access_key_id", "secret_access_key", "token", "region", "endpoint"].map(|name| &*found[name]);
        assert_eq!(found, ["i", "s", "t", "r", "https://h.test/b-1"], "{options}");
    }
}

#[test]
fn the_endpoint_and_region_follow_from_each_other() {
    for (bucket, options, endpoint, region) in [
        ("b", "", "https://b.s3.us-east-1.amazonaws.com", "us-east-1"),
        ("b.c", "s3.region=cn-north-1", "https://s3.cn-north-1.amazonaws.com.cn/b.c", "cn-north-1"),
        ("b", "s3.endpoint=s3-eu-west-1.amazonaws.com", "https://b.s3-eu-west-1.amazonaws.com", "eu-west-1"),
        ("b", "s3.endpoint=h.test:90 s3.connection.ssl.enabled=false", "http://b.h.test:90", "us-east-1"),
        ("b", "s3.endpoint=http://127.0.0.1:9000", "http://127.0.0.1:9000/b", "us-east-1"),
    ] {
        let found = settings(&format!("s3://{bucket}"), &format!("{KEYS} {options}")).unwrap();
        assert_eq!((&*found["endpoint"], &*found["region"]), (endpoint, region));
    }
}

#[test]
fn a_provider_counts_only_if_the_chain_reaches_it() {
    let chain = "fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,x.Vault";
    assert_eq!(settings("s3://b", &format!("{KEYS} {chain}")).unwrap()["access_key_id"], "id");
    assert!(settings("s3://b", chain).unwrap_err().to_string().contains("x.Vault"));
}

#[test]
fn options_that_cannot_be_honoured_are_refused_by_name() {
    for (options, word) in [
        ("s3.secret-key=", "no S3 credentials"),
        ("s3.aws.credentials.provider=x.Vault", "x.Vault"),
        ("fs.s3a.custom.signers=hush", "fs.s3a.custom.signers"),
        ("fs.s3a.encryption.algorithm=SSE-C", "encryption"),
        ("s3.endpoint=http://u:hush@h.test", "s3.endpoint"),
        ("s3.session-token=hush\nhush", "s3.session-token"),
        ("s3.path.style.access=hush", "true or false"),
    ] {
        let error = settings("s3://b", &format!("{KEYS} {options}")).unwrap_err();
        let text = error.to_string();
        assert!(error.kind() == Kind::Unsupported && text.contains(word) && !text.contains("hush"), "{text}");
    }
}

#[test]
fn each_store_takes_the_spellings_of_paimon_hadoop_doris_and_starrocks() {
    let oss = "endpoint=https://b.oss-cn-hangzhou.aliyuncs.com region=cn-hangzhou access_key_id=i secret_access_key=s";
    let cos = "endpoint=https://b-1.cos.ap-beijing.myqcloud.com region=ap-beijing access_key_id=i secret_access_key=s";
    let obs = "endpoint=https://b.obs.cn-north-4.myhuaweicloud.com region=cn-north-4 access_key_id=i";
    let (abfs, wasb) = ("abfss://c@a.dfs.core.windows.net", "wasbs://c@a.blob.core.windows.net");
    let azure = "endpoint=https://a.blob.core.windows.net account_name=a container_name=c access_key=k";
    let provider = "fs.s3a.aws.credentials.provider=org.apache.hadoop.fs.s3a";
    for (root, options, expected) in [
        ("oss://b", "fs.oss.endpoint=oss-cn-hangzhou.aliyuncs.com fs.oss.accessKeyId=i fs.oss.accessKeySecret=s", oss),
        ("oss://b", "oss.region=cn-hangzhou oss.access_key=i oss.secret_key=s s3.access-key=no", oss),
        ("oss://b.oss-cn-hangzhou.aliyuncs.com", "aliyun.oss.access_key=i aliyun.oss.secret_key=s", oss),
        ("oss://b", "AWS_ENDPOINT=oss-cn-hangzhou.aliyuncs.com AWS_ACCESS_KEY=i AWS_SECRET_KEY=s", oss),
        (
            "cosn://b-1",
            "fs.cosn.bucket.region=ap-beijing fs.cosn.userinfo.secretId=i fs.cosn.userinfo.secretKey=s",
            cos,
        ),
        ("cosn://b-1", "cos.endpoint=cos.ap-beijing.myqcloud.com cos.access_key=i tencent.cos.secret_key=s", cos),
        ("obs://b", "fs.obs.endpoint=obs.cn-north-4.myhuaweicloud.com fs.obs.access.key=i obs.secret_key=s", obs),
        (abfs, "fs.azure.account.key.a.dfs.core.windows.net=k fs.azure.account.key.z.dfs.core.windows.net=no", azure),
        (abfs, "fs.azure.account.key.a.blob.core.windows.net=k azure.account_key=no", azure),
        (wasb, "azure.blob.shared_key=k", azure),
        (wasb, "fs.azure.sas.c.a.blob.core.windows.net=s fs.azure.sas.d.a.blob.core.windows.net=no", "sas_token=s"),
        (
            abfs,
            "fs.azure.account.auth.type=OAuth fs.azure.account.key=no fs.azure.account.oauth2.client.id=i \
             fs.azure.account.oauth2.client.secret=s fs.azure.account.oauth2.client.endpoint=https://l.test/t/oauth2/token",
            "credential_type=client_secret client_id=i tenant_id=t authority_host=https://l.test",
        ),
        (abfs, "azure.adls2.oauth2_use_managed_identity=true", "credential_type=managed_identity"),
        ("gs://b", "google.cloud.auth.service.account.json.keyfile=/k", "service_account_path=/k bucket=b"),
        ("gs://b", "gs.access_key=i gs.secret_key=s", "endpoint=https://b.storage.googleapis.com access_key_id=i"),
        ("hdfs://ns", "hadoop.dfs.ha.namenodes.ns=a,b hadoop.username=u", ":url=hdfs://ns :user=u"),
        ("hdfs://", "fs.defaultFS=hdfs://h:1/", ":url=hdfs://h:1"),
        ("viewfs://v", "fs.viewfs.mounttable.v.linkFallback=hdfs://h:1/", ":url=viewfs://v"),
        (
            "s3://b",
            &format!("{KEYS} {provider}.auth.AssumedRoleCredentialProvider fs.s3a.assumed.role.arn=r s3.region=eu-x-1"),
            ":RoleArn=r access_key_id=id",
        ),
    ] {
        let found = settings(root, options).unwrap();
        for (name, value) in expected.split(' ').filter_map(|pair| pair.split_once('=')) {
            assert_eq!(found.get(name).map(String::as_str), Some(value), "{root} {options}");
        }
    }
    let unused_role = format!("{KEYS} {provider}.SimpleAWSCredentialsProvider fs.s3a.assumed.role.arn=r");
    assert!(!settings("s3://b", &unused_role).unwrap().contains_key(sts::ROLE));
}

#[test]
fn no_store_turns_to_the_machines_identity_unasked() {
    for (root, options, word) in [
        ("s3://b", "s3.role-arn=r", "no S3 credentials"),
        ("oss://b", "oss.endpoint=h.test AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s", "no OSS credentials"),
        ("oss://b", "AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s AWS_REGION=r", "no OSS endpoint"),
        ("gs://b", "", "no GCS credentials"),
        ("gs://b", "fs.gs.auth.type=USER_CREDENTIALS", "fs.gs.auth.type"),
        ("abfs://c@a.dfs.core.windows.net", "", "no Azure credentials"),
        ("abfs://c@a.dfs.core.windows.net", "fs.azure.account.oauth.provider.type=x.Vault", "x.Vault"),
        ("hdfs://h:1", "hadoop.security.authentication=kerberos", "Kerberos"),
        ("hdfs://ns", "", "name service"),
    ] {
        let error = settings(root, options).unwrap_err();
        assert!(error.kind() == Kind::Unsupported && error.to_string().contains(word), "{error}");
    }
}
